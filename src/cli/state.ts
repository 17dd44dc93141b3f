import { Buffer } from "node:buffer";
import { join } from "node:path";
import process from "node:process";
import { pipeline } from "node:stream/promises";
import { ExplainedError, plural } from "../engine/errors.ts";
import { DEFAULT_STATE_ROOT } from "../local/state-folder.ts";
import { headerLine, parseHeader, parseRow, rowLine } from "../state/dump-format.ts";
import { folderNameOf } from "../state/folder-name.ts";
import { Snapshot, stateFoldersAt } from "../state/lmdb/inspect.ts";
import { restore } from "../state/lmdb/restore.ts";
import { describe } from "../topology/describe.ts";
import { suggest } from "../topology/suggest.ts";
import { EXIT } from "./exit-status.ts";
import { parsedLines, primed } from "./input-lines.ts";
import type { Output } from "./output.ts";
import { printResult } from "./print-result.ts";
import { aligned } from "./table.ts";

const WRITE_CHARACTERS = 2 ** 16;

interface StateFlags {
  readonly stateDir?: string;
  readonly component?: string;
  readonly as?: string;
  readonly replace?: boolean;
}

export function listState(flags: StateFlags, output: Output): Promise<number> {
  return withSnapshots(flags, output, async (snapshots) => {
    const rows = snapshots.flatMap((snapshot) =>
      snapshot.tables.map((name) => {
        let [keys, bytes] = [0, 0];
        for (const { key, value } of snapshot.rows(name)) {
          keys++;
          bytes += Buffer.byteLength(key) + Buffer.byteLength(value);
        }
        return [name.topology, name.table, String(keys), String(bytes)];
      }),
    );
    printResult(...aligned([["topology", "component", "keys", "bytes"], ...rows]));
  });
}

export function dumpState(named: string | undefined, flags: StateFlags, output: Output): Promise<number> {
  return withSnapshots(flags, output, async (snapshots) => {
    const names = [...new Set(snapshots.flatMap(({ tables }) => tables.map(({ topology }) => topology)))];
    const topology = named ?? (names.length === 1 ? names[0] : undefined);
    if (topology === undefined) throw new ExplainedError(`name the topology to dump. There are: ${names.join(", ")}.`);
    const holders = snapshots.filter(({ tables }) => tables.some((name) => name.topology === topology));
    const [snapshot] = holders;
    if (!snapshot) throw new ExplainedError(`${describe(topology)} has no state here. ${suggest(topology, names)}`);
    if (holders.length > 1) {
      const folders = holders.map(({ folder }) => folder).join(" and ");
      throw new ExplainedError(`${describe(topology)} has state in ${folders}. Give one of them as --state-dir.`);
    }
    const all = snapshot.tables.filter((name) => name.topology === topology);
    const { component } = flags;
    const chosen = all.filter(({ table }) => component === undefined || table === component);
    if (component !== undefined && chosen.length === 0) {
      const ids = all.map(({ table }) => table);
      throw new ExplainedError(
        `${describe(component)} of ${describe(topology)} has no state. ${suggest(component, ids)}`,
      );
    }
    await pipeline(
      function* () {
        let text = `${headerLine(topology)}\n`;
        for (const name of chosen) {
          for (const row of snapshot.rows(name)) {
            text += `${rowLine(row)}\n`;
            if (text.length < WRITE_CHARACTERS) continue;
            yield text;
            text = "";
          }
        }
        yield text;
      },
      process.stdout,
      { end: false },
    );
  });
}

export function restoreState(file: string | undefined, flags: StateFlags, output: Output): Promise<number> {
  return explaining(output, async () => {
    let dumped: string | undefined;
    const parse = (line: string) => {
      if (line.trim() === "") return undefined;
      if (dumped !== undefined) return parseRow(line);
      dumped = parseHeader(line);
      return undefined;
    };
    const rows = await primed(parsedLines(file, parse));
    if (dumped === undefined) throw new ExplainedError(`${file ?? "stdin"} is empty. Give what "state dump" printed.`);
    const topology = flags.as ?? dumped;
    const folder = flags.stateDir ?? join(DEFAULT_STATE_ROOT, folderNameOf(topology));
    const count = await restore({ folder, topology, replace: flags.replace ?? false }, rows);
    printResult(`Restored ${plural(count, "key")} of ${topology} to ${folder}`);
  });
}

function withSnapshots({ stateDir }: StateFlags, output: Output, work: (snapshots: Snapshot[]) => Promise<void>) {
  return explaining(output, async () => {
    const root = stateDir ?? DEFAULT_STATE_ROOT;
    const snapshots = stateFoldersAt(root).map((folder) => new Snapshot(folder));
    if (snapshots.length === 0)
      throw new ExplainedError(`there is no state in ${root}. Go to where the topology ran, or give its --state-dir.`);
    await work(snapshots).finally(() => Promise.all(snapshots.map((snapshot) => snapshot.close())));
  });
}

async function explaining(output: Output, work: () => Promise<void>): Promise<number> {
  try {
    await work();
    return EXIT.clean;
  } catch (error) {
    if (!(error instanceof ExplainedError || (error instanceof Error && "syscall" in error))) throw error;
    // As when `head` has read enough.
    if ("code" in error && error.code === "EPIPE") return EXIT.clean;
    output.error(error.message);
    return EXIT.unclean;
  }
}
