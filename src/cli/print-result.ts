import process from "node:process";
import { escapeControls } from "../observe/terminal-text.ts";
import { EXIT } from "./exit-status.ts";

/** Prints a command's result. Returns the exit status of success. */
export function printResult(...lines: string[]): number {
  process.stdout.write(lines.map((line) => `${escapeControls(line)}\n`).join(""));
  return EXIT.clean;
}
