import { Buffer } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { resolve } from "node:path";
import { findProgram, isExecutable, isFile, isFolder, type Launch } from "./launch.ts";

export interface Trouble {
  /** Completes the sentence "The child ...". */
  readonly cause: string;
  readonly fix?: string | undefined;
}

/** What would keep the command from starting, found without starting it. */
export function inspectLaunch(launch: Launch): Trouble | undefined {
  const [program = ""] = launch.command;
  if (!isFolder(launch.cwd)) {
    return {
      cause: "cannot start: its working directory does not exist",
      fix: "create the folder, or correct the component's cwd or --resources",
    };
  }
  const file = findProgram(launch);
  if (file === undefined) return notFound(program, launch);
  if (!isExecutable(file)) {
    return {
      cause: `cannot start: ${file} is not executable`,
      fix: `run chmod +x ${quoteWord(file)}, or put its interpreter first in the command`,
    };
  }
  const first = firstLine(file);
  if (first.startsWith("\uFEFF#!")) {
    return {
      cause: `cannot start: ${file} has a byte-order mark before its #! line`,
      fix: "save it as UTF-8 with no BOM",
    };
  }
  if (!first.startsWith("#!")) return undefined;
  if (first.endsWith("\r")) {
    return { cause: `cannot start: the #! line of ${file} ends in CRLF (Windows line endings)`, fix: LF_FIX };
  }
  const [interpreter = ""] = first.slice(2).trim().split(/\s+/);
  if (isFile(resolve(launch.cwd, interpreter))) return undefined;
  return {
    cause: `cannot start: the #! line of ${file} names ${interpreter}, which was not found`,
    fix: "install that interpreter, or correct the #! line",
  };
}

const LF_FIX = "save the script with LF line endings, for example with dos2unix";

const FIXES_BY_OUTPUT: readonly (readonly [RegExp, string])[] = [
  [/\$'[^']*\\r'|\r.*(not found|No such file)/, LF_FIX],
  [
    /No module named|cannot load such file|Cannot find module/,
    "install the missing library; activate the venv or conda environment that has it before you run shamal",
  ],
  [
    /can't open file|No such file or directory/,
    "check the file's name; a relative one is looked up in the cwd above, which --resources sets",
  ],
  [
    /(Type names and f|F)ield names (must|cannot)/,
    "pystorm makes named tuples of its sources' fields: rename that field to a Python identifier",
  ],
  [
    /read_handshake[\s\S]*'int' object is not subscriptable/,
    "if this child uses pystorm's msgpack serializer, set topology.multilang.serializer to msgpack",
  ],
  [
    /read_handshake[\s\S]*UnicodeDecodeError/,
    "this child expects JSON: unset topology.multilang.serializer, or give the child the msgpack serializer",
  ],
];

/** A fix for the failures whose last words are well known. */
export function fixForOutput(output: string): string | undefined {
  return FIXES_BY_OUTPUT.find(([pattern]) => pattern.test(output))?.[1];
}

/** A word as a shell would need it typed. */
export function quoteWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function notFound(program: string, { cwd, env }: Launch): Trouble {
  const cause = `cannot start: "${program}" was not found`;
  if (program.includes("/")) return { cause, fix: "correct the path; a relative one starts from the cwd above" };
  if (isFile(resolve(cwd, program)))
    return { cause: `${cause} on PATH`, fix: `write ./${program} to run the one in the cwd` };
  if (/\s/.test(program)) return { cause, fix: "give the program and each of its arguments as separate items" };
  return { cause: `${cause} on PATH`, fix: `install it, or give its full path. PATH is ${env.PATH}` };
}

function firstLine(file: string): string {
  const head = Buffer.alloc(512);
  try {
    const fd = openSync(file, "r");
    const length = readSync(fd, head);
    closeSync(fd);
    return head.toString("utf8", 0, length).split("\n")[0] as string;
  } catch {
    // A binary may be executable without being readable.
    return "";
  }
}
