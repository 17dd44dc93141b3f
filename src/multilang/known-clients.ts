import { resolve } from "node:path";
import type { Launch } from "./launch.ts";
import { textOf } from "./sources.ts";

const PYTHON_CLIENT = /^\s*(import .*|from (\w+\.)*)\b(storm|pystorm|streamparse)\b/m;
const RUBY_CLIENT = /^\s*require(_relative)?[ (].*\bstorm(\.rb)?["']/m;

/**
 * Whether a child is on a client that queues commands and runs them in order. storm.js starts each on arrival, and a
 * hand-written loop may take the next command for its task ids.
 */
export function queuesCommands({ command, cwd }: Launch): boolean {
  return command.some((word, index) => {
    if (/(^|\/)streamparse_run$|^streamparse\.run$/.test(word)) return true;
    const text = /\.(py|rb)$/.test(word) || (index === 0 && word.includes("/")) ? textOf(resolve(cwd, word)) : "";
    const isPython = word.endsWith(".py") || /^#!.*python/.test(text);
    return (
      (isPython ? PYTHON_CLIENT : RUBY_CLIENT).test(text) &&
      (isPython || word.endsWith(".rb") || /^#!.*ruby/.test(text))
    );
  });
}
