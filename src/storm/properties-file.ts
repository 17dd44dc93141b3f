import type { Pair } from "dot-properties";
import { describe } from "../topology/describe.ts";
import type { Problem } from "../topology/problem.ts";

const ESCAPE = /\\(?:u[\da-fA-F]{4}|.)/gs;
/** Java drops the backslash before any other letter or digit. */
const NO_ESCAPE = /^\\(?![tnrf])[\p{L}\d]$/u;
/** Here even `\n` and `\t` are meant as they stand. */
const WINDOWS_PATH = /^[A-Za-z]:\\(?!\\)/;

/** Reads the text of a Java properties file. What Java would change or drop in silence is a warning. */
export async function parseProperties(
  text: string,
  file: string,
  warnings: Problem[],
): Promise<ReadonlyMap<string, string>> {
  const { parseLines } = (await import("dot-properties")).default;
  const pairs = parseLines(text, true).filter((node): node is Required<Pair> => node.type === "PAIR");
  const lines = new Map<string, number>();
  let [line, counted] = [1, 0];
  for (const { key, range } of pairs) {
    line += text.slice(counted, range[0]).split("\n").length - 1;
    counted = range[0];
    const warn = (message: string) => warnings.push({ message, location: { file, line } });
    if (lines.has(key)) warn(`${describe(key)} is repeated, so its value on line ${lines.get(key)} is ignored.`);
    lines.set(key, line);
    const written = text.slice(range[2], range[3]);
    if (WINDOWS_PATH.test(written) || written.match(ESCAPE)?.some((each) => NO_ESCAPE.test(each))) {
      warn(`the value of ${describe(key)} loses a backslash, which escapes in a properties file. Write it as \\\\.`);
    }
  }
  return new Map(pairs.map(({ key, value }) => [key, value]));
}
