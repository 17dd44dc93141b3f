import { toPlain } from "../../values/admit.ts";
import type { Blueprint } from "../blueprint.ts";
import { isLoggingConsumer, OWN_CONSUMERS, STORM_CONSUMERS } from "../consumers.ts";
import { strayOption } from "../definition.ts";
import { describe, isPlainObject } from "../describe.ts";
import { HOOK_NAMES } from "../hooks.ts";
import { isValidSetting } from "./config.ts";
import { type Findings, isName } from "./finding.ts";

type Given = Readonly<Record<string, unknown>>;

const FILTER_KEYS = ["whitelist", "blacklist"];

export function* checkHooks({ hooks = [] }: Blueprint): Findings {
  for (const [index, each] of hooks.entries()) {
    const fault = hooksFault(each);
    if (fault) yield { path: ["hooks", index], message: `item ${index + 1} of "hooks" ${fault}` };
  }
}

export function* checkConsumers({ spec }: Blueprint): Findings {
  for (const key of [OWN_CONSUMERS, STORM_CONSUMERS]) {
    const value = spec.config[key] ?? [];
    if (!isValidSetting(key, value)) continue;
    for (const [index, entry] of (toPlain(value) as readonly Given[]).entries()) {
      const fault = key === OWN_CONSUMERS ? consumerFault(entry) : isLoggingConsumer(entry) && filterFault(entry);
      if (fault) yield { path: ["config", key], message: `item ${index + 1} of config "${key}" ${fault}` };
    }
  }
}

function hooksFault(hooks: unknown): string | undefined {
  const shape = `It must be an object with some of the functions ${HOOK_NAMES.join(", ")}.`;
  if (typeof hooks !== "object" || hooks === null) return `is ${describe(hooks)}. ${shape}`;
  // An instance of a class has state of its own.
  const stray = isPlainObject(hooks) && strayOption(hooks, [...HOOK_NAMES, ...FILTER_KEYS]);
  if (stray) return stray;
  const given = hooks as Given;
  const names = HOOK_NAMES.filter((name) => given[name] !== undefined);
  if (names.length === 0) return `has no hook. ${shape}`;
  const wrong = names.find((name) => typeof given[name] !== "function");
  return wrong ? `has "${wrong}" as ${describe(given[wrong])}. It must be a function.` : filterFault(given);
}

function consumerFault(entry: Given): string | undefined {
  const { command, log } = entry;
  const stray = strayOption(entry, ["command", "log", ...FILTER_KEYS]);
  if (stray) return stray;
  if (command === undefined ? log !== true : log !== undefined) return 'must have either a "command", or "log: true".';
  if (command !== undefined && !(Array.isArray(command) && isName(command[0]) && command.every(isText))) {
    return `has the command ${describe(command)}. It must be a list of text, such as ["python3", "report.py"].`;
  }
  return filterFault(entry);
}

function filterFault(filter: Given): string | undefined {
  for (const key of FILTER_KEYS) {
    const patterns = filter[key] ?? [];
    if (!Array.isArray(patterns) || !patterns.every(isText)) {
      return `has the ${key} ${describe(patterns)}. It must be a list of regular expressions as text, such as ["^__ack"].`;
    }
    for (const pattern of patterns) {
      try {
        new RegExp(pattern);
      } catch (error) {
        return `has ${describe(pattern)} in its ${key}. ${(error as Error).message}. Write it as JavaScript does.`;
      }
    }
  }
  return undefined;
}

function isText(value: unknown): value is string {
  return typeof value === "string";
}
