import { toPlain } from "../../values/admit.ts";
import type { Exact } from "../../values/value.ts";
import type { Blueprint, SpecPath } from "../blueprint.ts";
import { describe, foreignPart, nameOf } from "../describe.ts";
import { quotesHint } from "../quotes-hint.ts";
import { isSettingKey, SETTINGS } from "../settings.ts";
import type { ComponentSpec, ConfigSpec, TopologySpec } from "../spec.ts";
import { checkEnvironment } from "./components.ts";
import { disguisedSetting, misspeltSetting, nearestSetting } from "./config-keys.ts";
import type { Findings } from "./finding.ts";

interface ConfigEntry {
  readonly key: string;
  readonly value: Exact;
  readonly component: ComponentSpec | undefined;
  readonly path: SpecPath;
}

export function* checkConfig({ spec }: Blueprint): Findings {
  for (const entry of entriesIn(spec)) {
    const { key, value, path } = entry;
    const foreign = foreignPart(value);
    if (foreign) {
      const fix = "Config is sent to children as JSON: use null, booleans, numbers, text, lists and plain objects.";
      const what = foreign.path === "" ? `is ${foreign.what}` : `holds ${foreign.what} at ${foreign.path}`;
      yield { path, message: `${entryName(entry)} ${what}. ${fix}` };
    } else if (!isSettingKey(key)) {
      yield* checkUnknownKey(entry);
    } else if (isDiscarded(entry)) {
      // Its value has no effect, which is a warning.
    } else if (!isValidSetting(key, value)) {
      const rule = `It must be ${SETTINGS[key].type.expected}.`;
      yield { path, message: `${entryName(entry)} is ${describe(value)}. ${rule}${quotesHint(value, rule)}` };
    } else if (key === "topology.environment") {
      const variables = Object.entries(toPlain(value) ?? {}).map(([name, text]) => [name, String(text)]);
      yield* checkEnvironment(Object.fromEntries(variables), entryName(entry), path);
    }
  }
}

export function* warnOfConfig({ spec }: Blueprint): Findings {
  for (const entry of entriesIn(spec)) {
    const { key, value, path } = entry;
    if (isDiscarded(entry)) {
      const fix = "It is a setting of the whole topology: move it to the topology's config.";
      yield { path, message: `${entryName(entry)} is ignored, as in Storm. ${fix}` };
    }
    const meant = isSettingKey(key) ? undefined : disguisedSetting(key, value);
    if (meant) yield { path, message: `${entryName(entry)} is no setting. Did you mean the one key "${meant}"?` };
  }
}

/** The part of a config that the other checks can rely on. */
export function validSettings(config: ConfigSpec): ConfigSpec {
  return Object.fromEntries(Object.entries(config).filter(([key, value]) => isValidSetting(key, value)));
}

export function isValidSetting(key: string, value: Exact): boolean {
  return isSettingKey(key) && !foreignPart(value) && (value === null || SETTINGS[key].type.accepts(toPlain(value)));
}

function* checkUnknownKey(entry: ConfigEntry): Findings {
  const isOurs = entry.key.toLowerCase().startsWith("shamal.");
  const meant = isOurs ? nearestSetting(entry.key) : misspeltSetting(entry.key);
  if (meant === undefined && !isOurs) return;
  const hint = meant ? `Did you mean "${meant}"?` : 'Keys that start with "shamal." are reserved: rename it.';
  yield { path: entry.path, message: `${entryName(entry)} is no setting. ${hint}` };
}

function isDiscarded({ key, component }: ConfigEntry): boolean {
  return component !== undefined && isSettingKey(key) && SETTINGS[key].scope === "topology";
}

function entryName({ key, component }: ConfigEntry): string {
  return `config ${describe(key)}${component ? ` of ${nameOf(component)}` : ""}`;
}

function entriesIn(spec: TopologySpec): ConfigEntry[] {
  const entries = (config: ConfigSpec, at: SpecPath, component?: ComponentSpec) =>
    Object.entries(config).map(([key, value]) => ({ key, value, component, path: [...at, "config", key] }));
  return [
    ...entries(spec.config, []),
    ...spec.components.flatMap((component, index) => entries(component.config, ["components", index], component)),
  ];
}
