// From tuples to requests.
import { Buffer } from "node:buffer";
import type { AnyTuple } from "../../../topology/component.ts";
import { ValueError } from "../../../values/value.ts";
import { exactField, jsonObjectOf, jsonOf } from "../../shared/encode.ts";
import { compileQuoted, storedValueOf } from "../../shared/template.ts";
import type { SinkOptions } from "./options.ts";
import { compilePath, percentEncoded, readUrl, type UrlTemplate } from "./url.ts";

/** What a header cannot carry, or would lose at its ends, and the sign that encodes those. */
const UNSAFE_IN_HEADER = /[^ -$&-~]+|^ | $/g;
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
  readonly content: string | Buffer;
}

export function itemEncoder(options: SinkOptions): (tuple: AnyTuple) => Item {
  const pathOf = compilePath(readUrl(options.url) as UrlTemplate);
  const quote = (text: string) => percentEncoded(text, UNSAFE_IN_HEADER);
  const headers = Object.values(options.headers).map((template) => compileQuoted(template, quote));
  return (tuple) => ({
    path: pathOf(tuple),
    headers: headers.map((fill) => fill(tuple)),
    content: contentOf(tuple, options),
  });
}

function contentOf(tuple: AnyTuple, { format, value, batchSize }: SinkOptions): string | Buffer {
  if (format !== "text") return value === undefined ? jsonObjectOf(tuple) : jsonOf(exactField(tuple, value));
  const content = storedValueOf(tuple, value);
  if (batchSize > 1 && (content.includes("\n") || content.includes("\r")))
    throw new ValueError('it holds a line end, and would arrive as two records. Use "json-lines", or a batchSize of 1');
  return content;
}

/** The shape follows `batchSize`, and not how many tuples happen to be there. */
export function bodyOf(items: readonly Item[], { format, batchSize }: SinkOptions): string | Buffer {
  const contents = items.map(({ content }) => content);
  if (format === "json-lines") return `${contents.join("\n")}\n`;
  if (batchSize === 1) return contents[0] as string | Buffer;
  if (format === "json") return `[${contents.join(",")}]`;
  return Buffer.concat(contents.flatMap((content) => [Buffer.from(content), NEWLINE]));
}

/** Tuples share a request only if they agree on its URL and headers. */
export function byRequest(items: readonly Item[]): Iterable<readonly Item[]> {
  if (items.length === 1) return [items];
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = item.headers.length === 0 ? item.path : [item.path, ...item.headers].join("\n");
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups.values();
}
