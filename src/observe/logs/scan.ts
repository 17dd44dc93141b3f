// A scan is one bounded pass over logs, wherever they are. It and its results are JSON.
import { LOG_LEVELS } from "../../engine/log.ts";
import { shorten } from "../../values/json-encode.ts";
import type { LogEntry, LogQuery } from "../log-query.ts";

export const MAX_SCAN_BYTES = 4 * 2 ** 20;
const MAX_FOUND_LENGTH = 256 * 1024;
export const MAX_MESSAGE_LENGTH = 32_000;

export type Direction = "older" | "newer";
export type LogFilter = Pick<LogQuery, "component" | "task" | "level" | "search">;

export interface LogScan {
  readonly filter: LogFilter;
  readonly direction: Direction;
  readonly limit: number;
  /** Where to start, by a log's name. A position lies between two entries, and only its own log can read it. */
  readonly from: Readonly<Record<string, string>>;
  /** Any other log is entered at this time, or else at its end. */
  readonly atMs?: number | undefined;
}

export interface Step {
  readonly entry: LogEntry;
  /** The position beyond it, in the direction of the scan. */
  readonly past: string;
}

/** What a scan met in one log. */
export interface Stretch {
  readonly log: string;
  readonly start: string;
  readonly reached: string;
  /** In the order of the scan. */
  readonly found: readonly Step[];
  /** The time at `reached`. Absent if the log ends there. */
  readonly horizonMs?: number | undefined;
  readonly problem?: string | undefined;
}

export interface Scanned {
  readonly stretches: readonly Stretch[];
  /** A sentence for each log that could not be read. */
  readonly problems: readonly string[];
}

/** Neighbouring entries, in the order of the scan. */
export interface Block {
  readonly steps: readonly Step[];
  readonly bytes: number;
}

export async function collect(
  { log, start }: Pick<Stretch, "log" | "start">,
  blocks: AsyncIterable<Block> | Iterable<Block>,
  { filter, limit }: LogScan,
): Promise<Stretch> {
  const matches = matcherOf(filter);
  const found: Step[] = [];
  let [reached, scannedBytes, foundLength] = [start, 0, 0];
  for await (const { steps, bytes } of blocks) {
    for (const { entry, past } of steps) {
      const isSpent = found.length >= limit || foundLength >= MAX_FOUND_LENGTH || scannedBytes >= MAX_SCAN_BYTES;
      if (isSpent) return { log, start, reached, found, horizonMs: entry.timeMs };
      reached = past;
      if (!matches(entry)) continue;
      const message = shorten(entry.message, MAX_MESSAGE_LENGTH);
      found.push({ entry: { ...entry, message }, past });
      foundLength += message.length;
    }
    scannedBytes += bytes;
  }
  return { log, start, reached, found };
}

export function skippedIn(log: string): string {
  return `some lines of ${log} were dropped for newer ones before they could be read.`;
}

function matcherOf({ component, task, level = "trace", search = "" }: LogFilter): (entry: LogEntry) => boolean {
  const levels = new Set(LOG_LEVELS.slice(LOG_LEVELS.indexOf(level)));
  const text = search.toLowerCase();
  return (entry) =>
    levels.has(entry.level) &&
    (component === undefined || entry.component === component) &&
    (task === undefined || entry.task === task) &&
    (text === "" || entry.message.toLowerCase().includes(text));
}
