// What is known here belongs to the process, as the environment does: stderr and uncaught errors belong to no one run.
import type { LogSink } from "../engine/log.ts";
import { sourceOf } from "../values/admit.ts";
import { encodeJson } from "../values/json-encode.ts";
import { type Entry, type Exact, ExactNumber, entriesOf, objectFromEntries } from "../values/value.ts";
import { spellingsOf } from "./spellings.ts";

const MASK = "***";
/** Where a long text was cut short, which may be in the middle of a secret. */
const CUT = "...";
const MIN_CUT_LENGTH = 4;

const spellings = new Set<string>();

/** From now on, the functions below hide this value. */
export function conceal(value: string): void {
  for (const spelling of spellingsOf(value)) spellings.add(spelling);
}

export function mask(text: string): string {
  return spellings.size === 0 ? text : hide([...spellings], text);
}

/** Hides values that are secret in this text alone. */
export function maskThese(values: readonly string[], text: string): string {
  return hide(
    values.flatMap((value) => [...spellingsOf(value)]),
    text,
  );
}

function hide(hidden: readonly string[], text: string): string {
  const spans = hidden.flatMap((spelling) => spansOf(spelling, text)).sort(([a], [b]) => a - b);
  let [masked, done] = ["", 0];
  for (const [start, end] of spans) {
    if (start >= done) masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

function spansOf(spelling: string, text: string): [start: number, end: number][] {
  const spans: [number, number][] = [];
  const head = spelling.slice(0, MIN_CUT_LENGTH);
  for (let start = text.indexOf(head); start >= 0; start = text.indexOf(head, start + 1)) {
    let length = head.length;
    while (length < spelling.length && text[start + length] === spelling[length]) length++;
    // A dot of the spelling's own may have matched the first of the cut's.
    const isCut = text.startsWith(CUT, start + length) || text.startsWith(CUT, start + length - 1);
    if (length === spelling.length || isCut) spans.push([start, start + length]);
  }
  return spans;
}

export function maskedLog(log: LogSink): LogSink {
  return (record) => log({ ...record, message: mask(record.message) });
}

/** Texts, keys, bytes and numbers alike. What holds no secret keeps its spelling. */
export function maskValue<T extends Exact>(value: T): T {
  return spellings.size === 0 ? value : (maskParts(value) as T);
}

function maskParts(value: Exact): Exact {
  if (typeof value === "string") return mask(value);
  if (value === null || typeof value === "boolean") return value;
  if (value instanceof Uint8Array) {
    const text = new TextDecoder().decode(value);
    return mask(text) === text ? value : new TextEncoder().encode(mask(text));
  }
  if (typeof value !== "object" || value instanceof ExactNumber) return spellings.has(encodeJson(value)) ? MASK : value;
  const exact = (sourceOf(value) ?? value) as object;
  if (Array.isArray(exact)) return exact.map(maskParts);
  return objectFromEntries(entriesOf(exact).map(([key, item]): Entry => [mask(key), maskParts(item)]));
}

/** Changes the error itself, and its causes, so that they keep their classes. */
export function maskError<T>(error: T, seen = new Set<unknown>()): T {
  if (!(error instanceof Error) || seen.has(error)) return error;
  seen.add(error);
  for (const key of Object.getOwnPropertyNames(error)) {
    const part: unknown = Reflect.get(error, key);
    if (typeof part === "string") Reflect.set(error, key, mask(part));
    else for (const inner of [part].flat()) maskError(inner, seen);
  }
  return error;
}
