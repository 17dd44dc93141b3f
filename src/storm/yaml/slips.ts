// Valid YAML that is hardly ever what its writer meant. Values are not quoted back, since they may be passwords.
import { isScalar, type Pair, type ParsedNode, type Scalar } from "yaml";
import { describe } from "../../topology/describe.ts";

/** White space that YAML takes for a letter, as a web page or a word processor leaves it. */
export const SPECIAL_SPACE = /[^\S \t\n]|\u200B/;

/** The warning that a scalar deserves, if any. `text` is the whole file. */
export function slipInScalar({ type, range }: Scalar.Parsed, text: string): string | undefined {
  if (type !== "PLAIN") return undefined;
  const written = text.slice(range[0], range[1]);
  if (/^[“”„‘’]/.test(written)) return "this begins with a curly quote, which stays in the text. Retype it as \" or '.";
  if (SPECIAL_SPACE.test(written.slice(0, 1) + written.slice(-1))) {
    return "this begins or ends with a no-break or other special space, which stays in the text. Retype its spaces.";
  }
  if (/\n\s*- /.test(written)) {
    return 'a line below is indented further, so its "- " goes on with this text and begins no item. Align it.';
  }
  return undefined;
}

/** The same for an entry of a map. Only within braces can a key stand with no colon after it. */
export function slipInPair({ key, value }: Pair<ParsedNode, ParsedNode | null>): string | undefined {
  if (value !== null || !isScalar(key) || key.type !== "PLAIN") return undefined;
  const [name = "", rest] = key.source.split(":");
  return rest === undefined
    ? "this is read as a key with no value. Within { }, a comma ends a value: put quotes round one that holds a comma."
    : `this is read as one key with no value. Put a space after the colon of ${describe(name)}.`;
}
