// From tuples to requests.

import { Buffer } from "node:buffer";
import type { AnyTuple } from "../../../topology/component.ts";
import { ValueError } from "../../../values/value.ts";
import { groupBy } from "../../shared/chunks.ts";
import { exactField, jsonListOf, jsonOf, payloadOf } from "../../shared/encode.ts";
import { compileQuoted, storedValueOf } from "../../shared/template.ts";
import type { SinkOptions } from "./options.ts";
import { compilePath, percentEncoded, readUrl, type UrlTemplate } from "./url.ts";

/** What a header cannot carry, or would lose at its ends, and the sign that encodes those. */
const UNSAFE_IN_HEADER = /[^ -$&-~]+|^ | $/g;
const NO_HEADERS: readonly string[] = [];
const NEWLINE = Buffer.from("\n");

export const CONTENT_TYPES = {
  json: "application/json",
  "json-lines": "application/x-ndjson",
  text: "text/plain; charset=utf-8",
};

/** One tuple's share of a request. */
export interface Item {
  readonly path: string;
  /** The values of the option `headers`, in its order. */
  readonly headers: readonly string[];
  /** It is encoded with the body: texts that outlive a request cost more to collect than to make. */
  readonly tuple: AnyTuple;
}

export function itemEncoder(options: SinkOptions): (tuple: AnyTuple) => Item {
  const pathOf = compilePath(readUrl(options.url) as UrlTemplate);
  const quote = (text: string) => percentEncoded(text, UNSAFE_IN_HEADER);
  const headers = Object.values(options.headers).map((template) => compileQuoted(template, quote));
  return (tuple) => {
    checkContent(tuple, options);
    const filled = headers.length === 0 ? NO_HEADERS : headers.map((fill) => fill(tuple));
    return { path: pathOf(tuple), headers: filled, tuple };
  };
}

/** Throws now, for this tuple alone, at whatever would spoil a body. */
function checkContent(tuple: AnyTuple, { format, value, batchSize }: SinkOptions): void {
  if (value === undefined) return;
  const held = exactField(tuple, value);
  if (format === "text" && batchSize > 1 && /[\r\n]/.test(String(payloadOf(held))))
    throw new ValueError('it holds a line end, and would arrive as two records. Use "json-lines", or a batchSize of 1');
}

function contentOf(tuple: AnyTuple, { format, value }: SinkOptions): string | Buffer {
  return format === "text" || value === undefined ? storedValueOf(tuple, value) : jsonOf(exactField(tuple, value));
}

/** The shape follows `batchSize`, and not how many tuples happen to be there. */
export function bodyOf(items: readonly Item[], options: SinkOptions): string | Buffer {
  const { format, batchSize, value } = options;
  if (format === "json" && batchSize > 1 && value === undefined) return jsonListOf(items.map(({ tuple }) => tuple));
  const contents = items.map(({ tuple }) => contentOf(tuple, options));
  if (format === "json-lines") return `${contents.join("\n")}\n`;
  if (batchSize === 1) return contents[0] as string | Buffer;
  if (format === "json") return `[${contents.join(",")}]`;
  return Buffer.concat(contents.flatMap((content) => [Buffer.from(content), NEWLINE]));
}

/** Tuples share a request only if they agree on its URL and headers. */
export function byRequest(items: readonly Item[]): Iterable<readonly Item[]> {
  const { path, headers } = items[0] as Item;
  if (items.every((item) => item.path === path && item.headers === headers)) return [items];
  return groupBy(items, (item) =>
    item.headers.length === 0 ? item.path : [item.path, ...item.headers].join("\n"),
  ).values();
}
