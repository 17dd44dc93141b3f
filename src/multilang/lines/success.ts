import { basename } from "node:path";
import type { ChildEnd } from "../child-error.ts";
import { SUCCESS } from "../job.ts";

const GREP = /^([efz]?grep|rg)$/;
const QUOTED = /'[^']*'|"[^"]*"|\\./g;

/** Whether a Unix command did its work. grep's silent status 1 only says that it found nothing. */
export function succeeded({ cause, tail, launch }: ChildEnd): boolean {
  if (cause === SUCCESS) return true;
  const isGrep = lastCommandOf(launch.command).some((word) => GREP.test(basename(word)));
  return isGrep && cause === "exited with code 1" && tail.length === 0;
}

/** A shell's status is that of the last command of its script. */
function lastCommandOf(command: readonly string[]): readonly string[] {
  const [program = "", option = "", script = ""] = command;
  if (!program.endsWith("sh") || !/^-\w*c$/.test(option)) return command;
  const commands = script.replace(QUOTED, "_").split(/[|;\n]|&&/);
  return commands.findLast((each) => each.trim() !== "")?.split(/\s+/) ?? [];
}
