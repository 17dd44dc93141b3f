import { InvalidArgumentError } from "commander";
import type { LogLevelChanges } from "../storm/nimbus/service.ts";
import { MAX_I32 } from "../thrift/types.ts";
import type { ConfigSpec } from "../topology/spec.ts";
import { parseJsonExactly } from "../values/json-parse.ts";
import { entriesOf } from "../values/value.ts";

export type Resources = ReadonlyMap<string, ReadonlyMap<string, number>>;

const LOG4J_LEVELS = ["ALL", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "OFF"];

export function parseWait(text: string): number {
  return wholeNumber(text, 0, "It must be a whole number of seconds");
}

export function parseWorkers(text: string): number {
  return wholeNumber(text, 1, "It must be a whole number");
}

export function parseExecutors(text: string, earlier: ReadonlyMap<string, number> = new Map()): Map<string, number> {
  const [, component, count = ""] = /^(.+)=(.*)$/s.exec(text) ?? [];
  if (component === undefined) throw new InvalidArgumentError("Write it as component=count, such as split=4.");
  return new Map(earlier).set(component, wholeNumber(count, 1, "The count must be a whole number"));
}

export function parseResources(text: string, earlier: Resources = new Map()): Resources {
  const refusal = new InvalidArgumentError(
    'It must be a JSON object of numbers by component, such as {"split": {"topology.component.cpu.pcore.percent": 50}}.',
  );
  const resources = new Map(earlier);
  for (const [component, amounts] of Object.entries(jsonObject(text, refusal))) {
    if (!isObject(amounts) || !Object.values(amounts).every(Number.isFinite)) throw refusal;
    resources.set(component, new Map(Object.entries(amounts)));
  }
  return resources;
}

export function parseOverrides(text: string, earlier: ConfigSpec = {}): ConfigSpec {
  const refusal = new InvalidArgumentError('It must be a JSON object, such as {"topology.max.spout.pending": 500}.');
  jsonObject(text, refusal);
  try {
    return { ...earlier, ...Object.fromEntries(entriesOf(parseJsonExactly(text) as object)) };
  } catch {
    throw new InvalidArgumentError("The value is nested too deeply.");
  }
}

function jsonObject(text: string, refusal: Error): object {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw refusal;
  }
  if (!isObject(value)) throw refusal;
  return value;
}

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function wholeNumber(text: string, least: number, rule: string): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= MAX_I32) return Number(text);
  throw new InvalidArgumentError(`${rule}, from ${least} to ${MAX_I32}.`);
}

export function parseLogLevel(text: string, earlier: LogLevelChanges = new Map()): LogLevelChanges {
  const [, logger, level = "", secs = "0"] = /^(.+)=([^:=]*)(?::(.*))?$/s.exec(text) ?? [];
  if (logger === undefined)
    throw new InvalidArgumentError("Write it as logger=LEVEL or logger=LEVEL:secs, such as ROOT=DEBUG:30.");
  if (!LOG4J_LEVELS.includes(level.toUpperCase()))
    throw new InvalidArgumentError(`The level must be one of ${LOG4J_LEVELS.join(", ")}.`);
  return new Map(earlier).set(logger, {
    action: "UPDATE",
    target_log_level: level.toUpperCase(),
    reset_log_level_timeout_secs: parseWait(secs),
  });
}

export function parseLogReset(logger: string, earlier: LogLevelChanges = new Map()): LogLevelChanges {
  return new Map(earlier).set(logger, { action: "REMOVE" });
}
