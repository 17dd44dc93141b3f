import process from "node:process";
import { ExplainedError } from "../engine/errors.ts";
import { isFolder } from "../multilang/launch.ts";
import { type Header, parseEntry, parseHeader, type SpoutEntry, type TupleEntry } from "../multilang/solo/recording.ts";
import { runBoltAlone } from "../multilang/solo/solo-bolt.ts";
import { replaySpoutAlone } from "../multilang/solo/solo-spout.ts";
import { parsedLines, primed } from "./input-lines.ts";
import type { Output } from "./output.ts";
import { type SoloFlags, soloCommand } from "./solo.ts";

export interface ReplayFlags extends SoloFlags {
  readonly resources?: string;
}

/** A debugger may stop the child for any time. Its ticks are in the recording, and nothing is set aside twice. */
const OVERRIDES = {
  "shamal.debug": true,
  "topology.tick.tuple.freq.secs": null,
  "shamal.dead.letter.file": null,
  "shamal.dead.letter.stream": null,
};

/** `shamal replay`. A `command` that is not empty stands in for the recorded one. Returns the exit status. */
export function replayCommand(
  file: string,
  command: readonly string[],
  flags: ReplayFlags,
  output: Output,
): Promise<number> {
  return soloCommand(flags, output, async (surroundings) => {
    if (command[0]?.endsWith(".jsonl")) {
      throw new ExplainedError(`${file} and ${command[0]} are both recordings. Replay one at a time`);
    }
    let header: Header | undefined;
    const entries = await primed(
      parsedLines(file, (line) => {
        if (header) return line.trim() === "" ? undefined : parseEntry(line, header.role);
        header = parseHeader(line);
        return undefined;
      }),
    );
    if (!header) throw new ExplainedError(`${file} is empty. Name one of the files that shamal run --record writes`);
    const cwd = flags.resources ?? (isFolder(header.cwd) ? header.cwd : process.cwd());
    const child = { ...header, cwd, command: command.length > 0 ? command : header.command };
    const options = { ...surroundings(), child, overrides: OVERRIDES };
    return child.role === "bolt"
      ? runBoltAlone(options, entries as AsyncIterable<TupleEntry[]>)
      : replaySpoutAlone(options, entries as AsyncIterable<SpoutEntry[]>);
  });
}
