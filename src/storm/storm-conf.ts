import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { type Location, type Problem, refuse } from "../topology/problem.ts";
import type { ConfigSpec } from "../topology/spec.ts";
import { daemonKeySlip } from "./daemon-keys.ts";
import { readText } from "./text-file.ts";
import { exactOf, isNull } from "./yaml/node.ts";

/** What a `storm.yaml` holds: the layer beneath a topology's own config. */
export interface StormConf {
  readonly config: ConfigSpec;
  readonly locations: ReadonlyMap<string, Location>;
  readonly warnings: readonly Problem[];
}

/** Reads the file named, or else the one that Storm's client would find. Rejects with an `InvalidTopologyError`. */
export async function readStormConf(named?: string): Promise<StormConf> {
  const file = named ?? usualFiles().find(existsSync);
  if (file === undefined) return { config: {}, locations: new Map(), warnings: [] };
  const result = await readText(file);
  if ("fault" in result) refuse(`this config file ${result.fault}`, { file });
  const warnings: Problem[] = [];
  // Both load the YAML parser, which a start with no such file, and a packaged component, do without.
  const [{ parseYaml }, { substitute }] = await Promise.all([import("./yaml/parse.ts"), import("./substitute.ts")]);
  // Storm fills no placeholder here, so those that stay are no news.
  const root = parseYaml(substitute(result.text, file, { properties: undefined, useEnv: false }, []), warnings);
  if (root.kind !== "map" && !isNull(root)) {
    refuse('a config file is a map of keys to values, such as "topology.workers: 2".', root.location);
  }
  const entries = root.kind === "map" ? [...root.entries] : [];
  for (const [key, { value, location }] of entries) {
    const message = daemonKeySlip(key, value);
    if (message) warnings.push({ message, location });
  }
  return {
    config: withCurrentNames(Object.fromEntries(entries.map(([key, { value }]) => [key, exactOf(value)]))),
    locations: new Map(entries.map(([key, { location }]) => [key, location])),
    warnings,
  };
}

/** `storm.yaml` with `-c` laid over it. A key that `-c` sets has no place in the file. */
export function overlaid(base: StormConf, given: ConfigSpec = {}): Pick<StormConf, "config" | "locations"> {
  const current = withCurrentNames(given);
  const locations = new Map([...base.locations].filter(([key]) => !Object.hasOwn(current, key)));
  return { config: { ...base.config, ...current }, locations };
}

/** Adds today's key for each that Storm has renamed. Apply it to one layer of config at a time. */
export function withCurrentNames(config: ConfigSpec): ConfigSpec {
  const { "nimbus.host": host, "topology.ackers": ackers } = config;
  return {
    ...(typeof host === "string" && { "nimbus.seeds": [host] }),
    ...(ackers !== undefined && { "topology.acker.executors": ackers }),
    ...config,
  };
}

/** One `storm.yaml` serves Shamal's daemons, its clients and `run`. This leaves what may reach a topology. */
export function withoutDaemonKeys(config: ConfigSpec = {}): ConfigSpec {
  const ours = /^shamal\.((bind|open|secret\.file)$|(tls|zookeeper|supervisor)\.)/;
  return Object.fromEntries(Object.entries(config).filter(([key]) => !ours.test(key)));
}

function usualFiles(): string[] {
  const { STORM_CONF_DIR, STORM_HOME } = process.env;
  const folders = [join(homedir(), ".storm"), STORM_CONF_DIR || (STORM_HOME && join(STORM_HOME, "conf"))];
  return folders.flatMap((folder) => (folder ? [join(folder, "storm.yaml")] : []));
}
