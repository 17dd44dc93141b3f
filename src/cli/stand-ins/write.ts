import { chmodSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, extname, join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { quoteWord } from "../../multilang/diagnosis.ts";
import { textOf } from "../../multilang/sources.ts";
import { EXIT } from "../exit-status.ts";
import type { Output } from "../output.ts";
import { printResult } from "../print-result.ts";
import { STAND_INS } from "../stand-in-commands.ts";

const HEAD = '#!/bin/sh\n# Written by "shamal stand-ins".\n';
const MAIN = fileURLToPath(new URL(`../main${extname(import.meta.url)}`, import.meta.url));
const SHAMAL = [process.execPath, ...(process.versions.deno ? ["run", "-A"] : []), MAIN];

/** `shamal stand-ins`. Returns the exit status. */
export function standInsCommand(folder: string, output: Output): number {
  try {
    mkdirSync(folder, { recursive: true });
    const taken = STAND_INS.filter((name) => isForeign(join(folder, name)));
    if (taken.length > 0) {
      output.error(`${folder} already has its own ${taken.join(" and ")}. Nothing was written: name another folder.`);
      return EXIT.unclean;
    }
    for (const name of STAND_INS) {
      const file = join(folder, name);
      writeFileSync(file, `${HEAD}exec ${SHAMAL.map(quoteWord).join(" ")} stand-in -- ${name} "$@"\n`);
      chmodSync(file, 0o755);
    }
  } catch (error) {
    output.error(`${folder} must be a folder that can be written (${(error as NodeJS.ErrnoException).code}).`);
    return EXIT.unclean;
  }
  const lines = [
    `Wrote ${STAND_INS.join(" and ")}. They take effect where their folder is first on PATH:`,
    `  export PATH=${quoteWord(resolve(folder))}${delimiter}"$PATH"`,
  ];
  return printResult(...lines);
}

function isForeign(file: string): boolean {
  return lstatSync(file, { throwIfNoEntry: false }) !== undefined && !textOf(file).startsWith(HEAD);
}
