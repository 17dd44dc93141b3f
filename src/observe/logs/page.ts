import type { LogEntry, LogPage, LogQuery } from "../log-query.ts";
import { BadLogQuery, decodeCursor, encodeCursor } from "./cursor.ts";
import type { LogScan, Scanned, Stretch } from "./scan.ts";

const DEFAULT_LIMIT = 200;

/** Answers a query from all the logs that `run` scans, merged by time. Rejects with a `BadLogQuery`. */
export async function pageOf(query: LogQuery, run: (scan: LogScan) => Promise<Scanned>): Promise<LogPage> {
  const scan = scanFor(query);
  const atMs = scan.atMs ?? Date.now();
  const { stretches, problems } = await run(scan);
  const { entries, taken } = merge(stretches, scan);
  // A log that was out of reach keeps its position.
  const cursorAt = (positionIn: (stretch: Stretch, index: number) => string) => {
    const moved = stretches.map((stretch, index) => [stretch.log, positionIn(stretch, index)]);
    return encodeCursor({ atMs, from: { ...scan.from, ...Object.fromEntries(moved) } });
  };
  const behind = cursorAt(({ start }) => start);
  const ahead = cursorAt(({ start, reached, found }, index) => {
    const count = taken[index] ?? 0;
    return count === found.length ? reached : (found[count - 1]?.past ?? start);
  });
  const page = { problems: [...problems, ...stretches.flatMap(({ problem }) => problem ?? [])] };
  const hasMore = stretches.some(({ found, horizonMs }, i) => horizonMs !== undefined || taken[i] !== found.length);
  if (scan.direction === "newer") return { ...page, entries, newer: ahead, hasNewer: hasMore, older: behind };
  return { ...page, entries: entries.reverse(), newer: behind, older: hasMore ? ahead : undefined };
}

function scanFor({ component, task, level, search, after, before, limit = DEFAULT_LIMIT }: LogQuery): LogScan {
  if (after !== undefined && before !== undefined) throw new BadLogQuery('give "after" or "before", and not both.');
  const cursor = after ?? before;
  return {
    filter: { component, task, level, search },
    direction: after === undefined ? "older" : "newer",
    limit,
    ...(cursor === undefined ? { from: {} } : decodeCursor(cursor)),
  };
}

/** It stops at the first horizon, since what lies beyond it in that log may come before the others' entries. */
function merge(stretches: readonly Stretch[], { direction, limit }: LogScan): { entries: LogEntry[]; taken: number[] } {
  const sign = direction === "newer" ? 1 : -1;
  const entries: LogEntry[] = [];
  const taken = stretches.map(() => 0);
  while (entries.length < limit) {
    let next: { index: number; rank: number; entry: LogEntry | undefined } | undefined;
    for (const [index, { found, horizonMs }] of stretches.entries()) {
      const entry = found[taken[index] as number]?.entry;
      const timeMs = entry?.timeMs ?? horizonMs;
      if (timeMs === undefined) continue;
      if (next === undefined || sign * timeMs < next.rank) next = { index, rank: sign * timeMs, entry };
    }
    if (next?.entry === undefined) break;
    entries.push(next.entry);
    (taken[next.index] as number)++;
  }
  return { entries, taken };
}
