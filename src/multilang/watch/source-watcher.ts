import { statSync } from "node:fs";
import { type Clock, sleep } from "../../engine/clock.ts";
import { attempt } from "../attempt.ts";

const POLL_MS = 100;

/**
 * Yields a file each time that some of `list()` have been saved. It polls, which works alike for editors that
 * write in place and those that rename, and in containers whose mounts send no events.
 */
export async function* savesOf(list: () => string[], clock: Clock, signal: AbortSignal): AsyncGenerator<string> {
  let known = stampsOf(list());
  let previous = known;
  while (!signal.aborted) {
    await sleep(clock, POLL_MS);
    const stamps = stampsOf([...known.keys()]);
    const saved = differing(known, stamps);
    // A file that is still being written is left until it has held still for one poll.
    const steady = differing(previous, stamps) === undefined;
    previous = stamps;
    if (saved === undefined || !steady || signal.aborted) continue;
    // A file that has gone stays on the list, since it may come back.
    previous = known = stampsOf([...known.keys(), ...list()]);
    yield saved;
  }
}

type Stamps = ReadonlyMap<string, string | undefined>;

function stampsOf(files: readonly string[]): Stamps {
  const stampOf = (file: string) => {
    const { mtimeMs, size, ino } = statSync(file);
    return `${mtimeMs} ${size} ${ino}`;
  };
  return new Map(files.map((file) => [file, attempt(() => stampOf(file), undefined)]));
}

function differing(before: Stamps, after: Stamps): string | undefined {
  return [...after.keys()].find((file) => before.get(file) !== after.get(file));
}
