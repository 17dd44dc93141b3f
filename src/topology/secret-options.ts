// References among a component's options travel in its config, where they are checked, resolved and masked as any other.
import type { Config } from "./component.ts";
import { isPlainObject } from "./describe.ts";
import { isMeantAsReference, SECRET_OPTIONS } from "./secret-reference.ts";

/** What to add to the config of a component that has these options. It is empty if they hold no reference. */
export function secretsConfig(options: unknown): Config {
  const references: [string, string][] = [];
  replaceReferences(options, [], (text, at) => references.push([at, text]));
  return references.length > 0 ? { [SECRET_OPTIONS]: Object.fromEntries(references) } : {};
}

/** The options with each reference replaced by its value, from the `config` of the component's task. */
export function withSecrets<T>(options: T, config: Config): T {
  const values = config[SECRET_OPTIONS] as Config | undefined;
  return replaceReferences(options, [], (text, at) => values?.[at] ?? text) as T;
}

function replaceReferences(value: unknown, path: string[], replace: (text: string, at: string) => unknown): unknown {
  if (isMeantAsReference(value)) return replace(value as string, path.join("."));
  const within = (key: string | number, item: unknown) => replaceReferences(item, [...path, String(key)], replace);
  if (Array.isArray(value)) return value.map((item, index) => within(index, item));
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, within(key, item)]));
}
