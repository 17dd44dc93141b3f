// A URL whose path and query may hold fields. No value can change the server, or the shape of the rest.
import { Buffer } from "node:buffer";
import type { AnyTuple } from "../../../topology/component.ts";
import { ValueError } from "../../../values/value.ts";
import { compileQuoted, templateOption } from "../../shared/template.ts";

const PARTS = /^(https?:\/\/[^/?#{}\s\\]+)([/?][^#]*)?$/i;
const FIELD = /\{[^{}]+\}/g;

export interface UrlTemplate {
  /** With the user and password, if it has them. */
  readonly server: URL;
  /** The path and the query. */
  readonly rest: string;
}

export function readUrl(text: string): UrlTemplate | undefined {
  const [, server = "", given = ""] = PARTS.exec(text) ?? [];
  const rest = given.startsWith("/") ? given : `/${given}`;
  if (!URL.canParse(server) || !templateOption.safeParse(rest).success) return undefined;
  return { server: new URL(server), rest };
}

export function hasFields({ rest }: UrlTemplate): boolean {
  return rest.replace(/\{\{|\}\}/g, "").includes("{");
}

/** Gives a tuple's path and query. */
export function compilePath(url: UrlTemplate): (tuple: AnyTuple) => string {
  const pathOf = pathFiller(url);
  let fixed: string | undefined;
  return hasFields(url) ? pathOf : (tuple) => (fixed ??= pathOf(tuple));
}

function pathFiller({ rest }: UrlTemplate): (tuple: AnyTuple) => string {
  const fill = compileQuoted(rest, (text) => percentEncoded(text, /[^\w.~-]+/g));
  const written = segmentsOf(rest.replace(FIELD, "{}"));
  const filled = [...written.keys()].filter((index) => written[index]?.includes("{}"));
  return (tuple) => {
    const path = percentEncoded(fill(tuple), /[^!-~]+/g);
    const segments = filled.length > 0 ? segmentsOf(path) : [];
    // Servers resolve these however they are encoded.
    const step = filled.map((index) => segments[index] as string).find((segment) => /^\.{0,2}$/.test(segment));
    if (step !== undefined) throw new ValueError(`"${step}" as a part of the URL's path would lead to another place`);
    return path;
  };
}

export function percentEncoded(text: string, unsafe: RegExp): string {
  return text.replace(unsafe, (run) => Buffer.from(run).toString("hex").toUpperCase().replace(/../g, "%$&"));
}

function segmentsOf(path: string): string[] {
  return (path.split("?", 1)[0] as string).split("/");
}
