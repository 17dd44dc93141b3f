import { copyFileSync, existsSync, renameSync, rmSync, statSync, truncateSync } from "node:fs";

export const LOG_FILE = "worker.log";
const CHECKS_PER_FILE = 64;

export interface LogLimits {
  readonly maxBytes: number;
  /** How many earlier files are kept beside the one that is being written. */
  readonly keptFiles: number;
}

export interface RolledLog extends LogLimits {
  readonly file: string;
}

/** The file that is `age` rolls old. */
export function olderFile(file: string, age: number): string {
  return age === 0 ? file : `${file}.${age}`;
}

/**
 * The file is a worker's stderr, where the runtime also writes its last words, and a process cannot reopen that. So it
 * is copied and emptied, not renamed. That loses nothing if its writer does it, between two writes.
 */
export function rollIfFull({ file, maxBytes, keptFiles }: RolledLog): void {
  if (statSync(file).size < maxBytes) return;
  for (let age = keptFiles; existsSync(olderFile(file, age)); age++) rmSync(olderFile(file, age));
  const copy = `${file}.part`;
  try {
    copyFileSync(file, copy);
    for (let age = keptFiles - 1; age >= 1; age--) {
      if (existsSync(olderFile(file, age))) renameSync(olderFile(file, age), olderFile(file, age + 1));
    }
    renameSync(copy, olderFile(file, 1));
  } finally {
    rmSync(copy, { force: true });
  }
  truncateSync(file);
}

/** For the writer to call after each write. It looks at the file only now and then. */
export function roller(current: () => RolledLog | undefined): (writtenLength: number) => void {
  let untilCheck = 0;
  return (writtenLength) => {
    untilCheck -= writtenLength;
    const log = untilCheck <= 0 && current();
    if (!log) return;
    untilCheck = log.maxBytes / CHECKS_PER_FILE;
    try {
      rollIfFull(log);
    } catch {
      // A full disk need not stop the tuples. The file grows until the next try.
      untilCheck = log.maxBytes;
    }
  };
}
