const WORD = /(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;
const QUOTED = /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs;
const NEEDS_SHELL = /[|&;<>`]|\$\(/;

/** Splits a command into words as a shell would, and does nothing else that a shell does. */
export function splitCommand(line: string): { words: string[] } | { fault: string } {
  if (line.replace(WORD, "").trim() !== "") return { fault: "has an unclosed quote, or ends in a backslash." };
  const operator = NEEDS_SHELL.exec(line.replace(QUOTED, "_"))?.[0];
  if (operator) return { fault: `holds "${operator}", but no shell runs it. Quote that, or write [sh, -c, "..."].` };
  if (/^\s*\w+=/.test(line)) return { fault: 'starts by setting a variable, but no shell runs it. Use "env".' };
  return { words: Array.from(line.matchAll(WORD), ([word]) => word.replace(QUOTED, unquote)) };
}

function unquote(_part: string, escaped?: string, single?: string, double = ""): string {
  return escaped ?? single ?? double.replace(/\\(["\\$`])/g, "$1");
}
