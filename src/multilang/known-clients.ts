import { dirname, extname, join, resolve } from "node:path";
import type { Launch } from "./launch.ts";
import { sourcesOf, textOf } from "./sources.ts";

const PYTHON_CLIENT = /^\s*(import .*|from (\w+\.)*)\b(storm|pystorm|streamparse)\b/m;
const RUBY_CLIENT = /^\s*require(_relative)?[ (].*\bstorm(\.rb)?["']/m;
const NODE_CLIENT = /\b(require\s*\(|import\s*\(?|from)\s*["'](.*\/)?storm(\.c?js)?["']/;
const STREAMPARSE_RUN = /(^|\/)streamparse_run$|^streamparse\.run$/;
const PYSTORM = /^\s*(import .*|from )\b(pystorm|streamparse)\b/m;

/** Storm's clients, with how a script asks for each and the marks by which the adapters' hooks also know it. */
const STOCK_CLIENTS = [
  {
    scripts: /^(\.py)?$/,
    asks: /^\s*(import .*|from )\bstorm\b/m,
    files: ["storm.py"],
    marks: ["def sendMsgToParent(", "def readTaskIds("],
  },
  {
    scripts: /^(\.rb)?$/,
    asks: RUBY_CLIENT,
    files: ["storm.rb"],
    marks: ["def send_msg_to_parent", "def read_task_ids"],
  },
  {
    scripts: /^(\.[cm]?js)?$/,
    asks: NODE_CLIENT,
    files: ["storm.js", "storm.cjs"],
    marks: ["Storm.prototype.sendMsgToParent", "Storm.prototype.handleNewTaskId"],
  },
];

/**
 * Whether a child is on a client that queues commands and runs them in order. storm.js starts each on arrival, and a
 * hand-written loop may take the next command for its task ids.
 */
export function queuesCommands({ command, cwd }: Launch): boolean {
  return command.some((word, index) => {
    if (STREAMPARSE_RUN.test(word)) return true;
    const text = /\.(py|rb)$/.test(word) || (index === 0 && word.includes("/")) ? textOf(resolve(cwd, word)) : "";
    const isPython = word.endsWith(".py") || /^#!.*python/.test(text);
    return (
      (isPython ? PYTHON_CLIENT : RUBY_CLIENT).test(text) &&
      (isPython || word.endsWith(".rb") || /^#!.*ruby/.test(text))
    );
  });
}

export function runsOnPystorm(launch: Launch): boolean {
  const imports = (script: string) => /^(\.py)?$/.test(extname(script)) && PYSTORM.test(textOf(script));
  return launch.command.some((word) => STREAMPARSE_RUN.test(word)) || sourcesOf(launch, false).some(imports);
}

/** The copies of Storm's clients that a child's scripts ask for, beside them or in its working directory. */
export function stockClientsOf(launch: Launch): string[] {
  return sourcesOf(launch, false).flatMap((script) =>
    STOCK_CLIENTS.filter(({ scripts, asks }) => scripts.test(extname(script)) && asks.test(textOf(script))).flatMap(
      ({ files, marks }) =>
        [dirname(script), launch.cwd]
          .flatMap((folder) => files.map((file) => join(folder, file)))
          .find((file) => marks.every((mark) => textOf(file).includes(mark))) ?? [],
    ),
  );
}
