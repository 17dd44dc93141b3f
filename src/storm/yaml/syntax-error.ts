import type { YAMLError } from "yaml";
import { describe } from "../../topology/describe.ts";
import { SPECIAL_SPACE } from "./slips.ts";

/** The parser's error in a user's terms, with the likely fix. `filled` names the placeholders that its line held. */
export function explainSyntax(
  error: YAMLError,
  text: string,
  filled: (start: number, end: number) => string[],
): string {
  if (error.code === "MULTIPLE_DOCS") return 'a second document starts here. Remove the "---", or use includes.';
  if (error.code === "TAB_AS_INDENT") return "the line is indented with a tab. Indent with spaces.";
  const start = text.lastIndexOf("\n", error.pos[0] - 1) + 1;
  const [line = "", next = ""] = text.slice(start).split("\n", 2);
  if (line.startsWith("```")) return "this line is a fence of Markdown. Remove it.";
  const placeholders = filled(start, start + line.length);
  const hint =
    placeholders.length > 0
      ? `The value of ${placeholders.join(" and ")} is put in as it is, with any quotes in it.`
      : hintFor(error, line, next);
  return `${error.message}, in ${describe(line.trim())}.${hint && ` ${hint}`}`;
}

function hintFor({ code, message }: YAMLError, line: string, next: string): string {
  if (SPECIAL_SPACE.test(line)) return "The line holds a no-break or other special space: retype its spaces.";
  if (code === "BLOCK_AS_IMPLICIT_KEY") {
    return !/: .*: /.test(line) && next.search(/\S/) > line.search(/\S/)
      ? "The next line is indented further than this key: align them."
      : 'Put quotes round a value that holds ": ".';
  }
  if (code === "BAD_DQ_ESCAPE") return "Between double quotes a backslash escapes: use single quotes.";
  if (/^\s*[\w.-]+(:\S|\s*=)/.test(line)) return 'Write a key as "key: value", with a space after the colon.';
  if (/at node end/.test(message) && /^\s*[\w.-]+:(\s[^"']*)?$|^\s*[\w.-]+: ("[^"]*"|\[[^\]]*\])\s*$/.test(line)) {
    return "It is indented less than the first key of its map: align them.";
  }
  return "";
}
