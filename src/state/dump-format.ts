// A dump of one topology's state: a header, and then a line of JSON for each key. This is a stored format.
import { isPlainObject } from "../topology/describe.ts";
import type { StateRow } from "../topology/state-store.ts";
import { toPlain } from "../values/admit.ts";
import { encodeJson, shorten } from "../values/json-encode.ts";
import { parseJsonExactly } from "../values/json-parse.ts";
import { PARTITIONS, partitionOf } from "../values/partition.ts";
import { type Exact, entriesOf, ValueError } from "../values/value.ts";
import { keyText } from "./key-text.ts";

const VERSION = 1;
const MEMBERS = ["component", "key", "value", "partition", "expiresMs"];

export interface DumpedRow extends StateRow {
  readonly table: string;
}

export function headerLine(topology: string): string {
  return JSON.stringify({ format: "shamal state", version: VERSION, topology });
}

export function rowLine({ table, key, value, partition, expiresMs }: DumpedRow): string {
  const expiry = expiresMs === undefined ? "" : `,"expiresMs":${expiresMs}`;
  return `{"component":${JSON.stringify(table)},"key":${key},"value":${value},"partition":${partition}${expiry}}`;
}

/** The topology's name. Throws a `ValueError`, as `parseRow` does. */
export function parseHeader(line: string): string {
  const { format, version, topology } = toPlain(membersOf(line)) as Record<string, unknown>;
  if (format === "shamal state" && typeof version === "number" && version > VERSION)
    throw new ValueError(`this dump has format ${version}, and this Shamal reads up to ${VERSION}. Use a newer one.`);
  if (format === "shamal state" && typeof topology === "string") return topology;
  throw new ValueError(`this is not the first line of a dump, which is like ${headerLine("NAME")}`);
}

export function parseRow(line: string): DumpedRow {
  const members = membersOf(line);
  const { component, key, value } = members;
  const stray = Object.keys(members).find((name) => !MEMBERS.includes(name));
  if (stray !== undefined) throw new ValueError(`"${stray}" is unknown. A row may have ${MEMBERS.join(", ")}.`);
  if (typeof component !== "string" || key === undefined || value === undefined)
    throw new ValueError(`a row needs "component", which is text, "key" and "value": ${shorten(line, 200)}`);
  const isStored = members.partition !== undefined;
  return {
    table: component,
    // A row that a person wrote is spelt and placed as a bolt's would be.
    key: isStored ? encodeJson(key) : keyText(toPlain(key)),
    partition: numberIn(members, "partition", PARTITIONS - 1) ?? partitionOf([toPlain(key)], [0]),
    value: encodeJson(value),
    expiresMs: numberIn(members, "expiresMs", Number.MAX_SAFE_INTEGER),
  };
}

function membersOf(line: string): Record<string, Exact> {
  let parsed: Exact;
  try {
    parsed = parseJsonExactly(line);
  } catch (error) {
    throw new ValueError(`this line is not JSON (${(error as Error).message}). Was the dump cut short?`);
  }
  if (isPlainObject(toPlain(parsed))) return Object.fromEntries(entriesOf(parsed as Parameters<typeof entriesOf>[0]));
  throw new ValueError(`this line is not a JSON object: ${shorten(line, 200)}`);
}

function numberIn(members: Record<string, Exact>, name: string, most: number): number | undefined {
  const given = members[name];
  if (given === undefined) return undefined;
  const number = toPlain(given);
  if (typeof number === "number" && Number.isInteger(number) && number >= 0 && number <= most) return number;
  throw new ValueError(`"${name}" is ${encodeJson(given)}. It must be a whole number from 0 to ${most}.`);
}
