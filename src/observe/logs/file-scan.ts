// Scans one worker's log: its file, and the older ones that it was rolled into.
import { LogFile } from "./log-file.ts";
import { olderFile } from "./roll.ts";
import { type Block, collect, type Direction, type LogScan, MAX_SCAN_BYTES, type Stretch, skippedIn } from "./scan.ts";

const MAX_TRIES = 5;
/** The position in a log that has no line yet. */
const BEGINNING = "";

/** Throws if it cannot be read. */
export async function scanFiles(path: string, log: string, scan: LogScan): Promise<Stretch> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const opened: LogFile[] = [];
    try {
      const current = await LogFile.open(path);
      if (current) opened.push(current);
      await current?.dropUnfinishedLine();
      await openOlder(path, opened);
      // During a roll, the same lines are in two files.
      const files = opened.filter(({ id }, index) => opened.findIndex((each) => each.id === id) === index);
      const stretch = await scanChain(files.reverse(), log, scan);
      if (!(await current?.wasEmptied())) return stretch;
    } finally {
      await Promise.all(opened.map((file) => file.close()));
    }
  }
  throw new Error("it is rolled over faster than it can be read");
}

/** Newest first, which is the way that a roll moves them, so none is missed. A roll leaves a gap of one at most. */
async function openOlder(path: string, into: LogFile[]): Promise<void> {
  for (let age = 1, misses = 0; misses < 2; age++) {
    const file = await LogFile.open(olderFile(path, age));
    misses = file ? 0 : misses + 1;
    if (file) into.push(file);
  }
}

/** `files` is oldest first. */
async function scanChain(files: readonly LogFile[], log: string, scan: LogScan): Promise<Stretch> {
  const start = Object.hasOwn(scan.from, log) ? (scan.from[log] as string) : await positionAt(files, scan.atMs);
  const isGone = start !== BEGINNING && !files.some(({ id }) => start.startsWith(`${id}.`));
  const stretch = await collect({ log, start }, blocksFrom(files, start, scan.direction), scan);
  const found = stretch.found.map(({ entry, past }) => ({ entry: { ...entry, worker: log }, past }));
  const hasSkipped = isGone && scan.direction === "newer" && files.length > 0;
  return { ...stretch, found, problem: hasSkipped ? skippedIn(log) : undefined };
}

/** A position in a file that is gone lies before all that are left. */
async function* blocksFrom(files: readonly LogFile[], position: string, direction: Direction): AsyncGenerator<Block> {
  const [id, digits] = position.split(".");
  const index = files.findIndex((file) => file.id === id);
  const isForward = direction === "newer";
  for (const file of isForward ? files.slice(Math.max(0, index)) : files.slice(0, index + 1).reverse()) {
    const within = Math.min(file.size, Math.max(0, Number.parseInt(digits ?? "", 10) || 0));
    yield* file.blocks(file.id === id ? within : isForward ? 0 : file.size, direction);
  }
}

/** The end; or the place of a time, if that is within one scan of the end. */
async function positionAt(files: readonly LogFile[], timeMs: number | undefined): Promise<string> {
  const last = files.at(-1);
  let position = last?.positionAt(last.size) ?? BEGINNING;
  if (timeMs === undefined) return position;
  let scannedBytes = 0;
  for await (const { steps, bytes } of blocksFrom(files, position, "older")) {
    for (const { entry, past } of steps) {
      if (entry.timeMs < timeMs) return position;
      position = past;
    }
    scannedBytes += bytes;
    if (scannedBytes >= MAX_SCAN_BYTES) break;
  }
  return position;
}
