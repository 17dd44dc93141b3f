import type { z } from "zod";
import { describe, nameOf } from "../topology/describe.ts";
import { checkOptions, type OptionFault } from "../topology/options.ts";
import { quotesHint } from "../topology/quotes-hint.ts";
import { SECRET_OPTIONS } from "../topology/secret-reference.ts";
import { toPlain } from "../values/admit.ts";
import type { AnyBuiltin } from "./catalog.ts";
import type { Draft } from "./draft.ts";
import { exactOf, isNull, type YamlEntry, type YamlNode } from "./yaml/node.ts";
import type { Reader } from "./yaml/reader.ts";

type Path = OptionFault["path"];

/**
 * Checks a node against a schema, and reports each fault at its line and column. `subject` names the option at a path.
 * A key that is left empty counts as absent, and `2024` or `no` is text where only text will do.
 */
export function readOptions<S extends z.ZodType>(
  schema: S,
  node: YamlNode,
  subject: (path: string) => string,
  reader: Reader,
): { readonly given: z.input<S>; readonly options: z.output<S> } | undefined {
  const attempt = (asText: readonly Path[]) => {
    const given = plainOf(node, asText) as z.input<S>;
    return { given, ...checkOptions(schema, given) };
  };
  const typed = attempt([]);
  if ("options" in typed) return typed;
  const retried = attempt(typed.faults.map(({ path }) => path));
  if ("options" in retried) return retried;
  const remaining = typed.faults.filter(({ path }) => retried.faults.some((other) => `${other.path}` === `${path}`));
  for (const { path, message } of remaining.length > 0 ? remaining : retried.faults) {
    const place = placeOf(node, path, message.startsWith("is unknown"));
    const hint = "kind" in place && place.kind === "scalar" ? quotesHint(place.value, message) : "";
    reader.report(place, `${subject(path.join("."))} ${message}${hint}`);
  }
  return undefined;
}

/** Makes `draft` run a built-in. `node` holds its options. */
export function adoptBuiltin(draft: Draft, builtin: AnyBuiltin, node: YamlNode, reader: Reader): void {
  const subject = (path: string) => `${path ? `option ${describe(path)}` : '"options"'} of ${nameOf(draft)}`;
  const read = readOptions(builtin.about.options, node, subject, reader);
  if (!read) return;
  const definition = builtin(read.given as never);
  if (definition.fault) reader.report(node, `${nameOf(draft)} ${definition.fault}`);
  else draft.adopt(definition);
  draft.places.note(["config", SECRET_OPTIONS], node);
}

function plainOf(node: YamlNode, asText: readonly Path[]): unknown {
  if (node.kind === "scalar") return asText.length > 0 && !isNull(node) ? textOr(node, asText) : toPlain(exactOf(node));
  const within = (key: string | number) =>
    asText.flatMap((path) => (path.length === 0 ? [path] : path[0] === key ? [path.slice(1)] : []));
  if (node.kind === "list") return node.items.map((item, index) => plainOf(item, within(index)));
  const entries = [...node.entries].filter(([, { value }]) => !isNull(value));
  return Object.fromEntries(entries.map(([key, { value }]) => [key, plainOf(value, within(key))]));
}

function textOr(node: YamlNode & { readonly text: string }, asText: readonly Path[]): unknown {
  return asText.some((path) => path.length === 0) ? node.text : toPlain(exactOf(node));
}

/** The part at `path`, or else the nearest part around it. */
function placeOf(node: YamlNode, [step, ...rest]: Path, isKey: boolean): YamlNode | YamlEntry {
  const entry = node.kind === "map" && step !== undefined ? node.entries.get(String(step)) : undefined;
  if (entry && isKey && rest.length === 0) return entry;
  const child = node.kind === "list" ? node.items[step as number] : entry?.value;
  return child ? placeOf(child, rest, isKey) : node;
}
