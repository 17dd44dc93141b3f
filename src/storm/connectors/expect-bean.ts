import { describe } from "../../topology/describe.ts";
import { encodeJson } from "../../values/json-encode.ts";
import { type Bean, isBean } from "../java-bean.ts";
import { exactOf, type YamlNode } from "../yaml/node.ts";
import type { Reader } from "../yaml/reader.ts";

const simpleName = (className: string) => className.replace(/.*[.$]/, "");

/** A class of the user's own, as it would be written in Java. */
export function constructionOf({ className, foreignArgs = [] }: Bean): string {
  const shown = foreignArgs.map((node) => (isBean(node) ? constructionOf(node) : encodeJson(exactOf(node))));
  return `${className}(${shown.join(", ")})`;
}

/** An object of one of these classes. `instead` says what takes the place of a class of the user's own. */
export function expectBean(
  node: YamlNode | undefined,
  classNames: readonly string[],
  { what, instead }: { readonly what: string; readonly instead?: string },
  reader: Reader,
): Bean | undefined {
  if (node === undefined || (isBean(node) && classNames.includes(node.className))) return node;
  const expected = `a ref to a ${classNames.map(simpleName).join(" or a ")}`;
  if (!isBean(node)) return reader.mismatch(node, what, expected);
  if (!node.foreignArgs)
    return reader.report(node, `${what} is a ${describe(node.className)}. It must be ${expected}.`);
  return reader.report(node, `${what} is ${constructionOf(node)}, which is Java. ${instead ?? `Use ${expected}.`}`);
}
