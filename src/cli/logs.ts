import process from "node:process";
import { jsonLine, textLines } from "../observe/log-format.ts";
import type { LogEntry, LogPage } from "../observe/log-query.ts";
import type { LogFilter } from "../observe/logs/scan.ts";
import { follow, latest, type Pager } from "../ui/logs/follow.ts";
import { EXIT } from "./exit-status.ts";
import type { Output } from "./output.ts";
import { type ViewsFlags, viewsSession } from "./views-session.ts";

interface LogsFlags extends ViewsFlags, LogFilter {
  readonly lines: number;
  readonly follow?: boolean;
}

/** `shamal logs`. With `--follow`, it ends only on an error, or when its reader has gone. */
export function logsCommand(topology: string, flags: LogsFlags, output: Output): Promise<number> {
  const { component, task, level, search } = flags;
  let lasting: readonly string[] = [];
  const show = ({ entries, problems }: LogPage) => {
    for (const message of problems) if (!lasting.includes(message)) output.problem("warn", { message });
    lasting = problems;
    if (entries.length > 0) process.stdout.write(entries.map(flags.json ? jsonOf : textOf).join(""));
  };
  return viewsSession(topology, flags, output, async (views) => {
    const pager: Pager = (query) => views.logs({ topology, component, task, level, search, ...query });
    const first = await latest(pager, flags.lines);
    show(first);
    if (!flags.follow) return first.problems.length === 0 ? EXIT.clean : EXIT.unclean;
    for await (const page of follow(pager, first.newer, output.terminal.closed)) show(page);
    return EXIT.clean;
  });
}

/** A record about a whole worker is tagged with that worker. */
function textOf(entry: LogEntry): string {
  return textLines({ component: entry.worker, ...entry }, new Date(entry.timeMs));
}

function jsonOf(entry: LogEntry): string {
  return jsonLine(entry, new Date(entry.timeMs), { worker: entry.worker });
}
