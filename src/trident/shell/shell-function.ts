import type { HostContext } from "../../engine/hosting.ts";
import { isValidSetting } from "../../topology/checks/config.ts";
import { type FieldList, fieldNames, type ShellOptions, shellBolt, strayOption } from "../../topology/definition.ts";
import { describe, isPlainObject } from "../../topology/describe.ts";
import { declareProgram } from "../../topology/programs.ts";
import { isSettingKey, SETTINGS } from "../../topology/settings.ts";
import type { ShellSpec } from "../../topology/spec.ts";
import type { RowOf } from "../aggregators.ts";
import type { BatchFunction, FunctionContext } from "../contracts.ts";
import { ChildFunction } from "./child-function.ts";

const KEYS = ["command", "outputs", "env", "cwd", "build", "config"] as const;

/** The options of `shellBolt` that apply to a Trident function. */
export type ShellFunctionOptions<Outputs> = Pick<ShellOptions<Outputs, never>, (typeof KEYS)[number]>;

/**
 * A multilang bolt as the function of `each`, `flatMap` or `filter`. It gets each row as a tuple, which it must ack or
 * fail, and its emits are the row's results. A filter needs no `outputs`: any emit keeps the row.
 */
export function shellFunction<const Outputs extends FieldList = readonly []>(
  options: ShellFunctionOptions<Outputs>,
): BatchFunction<RowOf<Outputs>> {
  const fault = faultOf(options);
  if (fault) return { fault } as BatchFunction<RowOf<Outputs>>;
  const { shell, streams, config: own } = shellBolt(options as ShellFunctionOptions<FieldList>);
  const { name, config } = declareProgram({ shell: shell as ShellSpec, streams, config: own });
  const open = (context: FunctionContext) =>
    ChildFunction.open(name, options.command, context as never as HostContext & FunctionContext);
  return { fields: fieldNames(options.outputs ?? []), config, open };
}

function faultOf(options: ShellFunctionOptions<FieldList>): string | undefined {
  if (!isPlainObject(options)) return `has the options ${describe(options)}. They must be { command, outputs }.`;
  const { command, build, env = {}, cwd = "", config = {} } = options as ShellFunctionOptions<FieldList>;
  const isText = (value: unknown) => typeof value === "string" && !value.includes("\0");
  const isCommand = (words: unknown) => Array.isArray(words) && !!words[0] && words.every(isText);
  const wrong = (key: string, value: unknown, wanted: string) =>
    `has "${key}" ${describe(value)}. It must be ${wanted}.`;
  const words = 'a list of a program and its arguments, such as ["python3", "split.py"]';
  if (!isCommand(command)) return strayOption(options, KEYS) ?? wrong("command", command, words);
  if (build !== undefined && !isCommand(build)) return wrong("build", build, words);
  if (!isText(cwd)) return wrong("cwd", cwd, "text");
  if (!isPlainObject(env) || !Object.values(env).every(isText)) return wrong("env", env, "a map of text");
  if (!isPlainObject(config)) return wrong("config", config, "a map");
  for (const [key, value] of Object.entries(config)) {
    if (!isSettingKey(key)) continue;
    if (SETTINGS[key].scope === "topology") return `has "${key}", a setting of the whole topology. Move it there.`;
    if (!isValidSetting(key, value)) return wrong(key, value, SETTINGS[key].type.expected);
  }
  return strayOption(options, KEYS);
}
