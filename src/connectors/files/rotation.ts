// Where a log's content is after it has been renamed, copied or compressed.
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { readdir, realpath } from "node:fs/promises";
import { join, parse } from "node:path";
import { beginningOf, contentOf, lazily } from "./content.ts";
import { type Found, statOf } from "./paths.ts";

export const HEAD_BYTES = 1024;
/** Some tools that compress a file keep only the whole seconds of its time. */
const TIME_SLACK_MS = 1000;

/** Tells a log from any other. An inode alone does not, since inodes are used again. */
export interface Identity {
  readonly inode: number;
  /** Of its first `headBytes` bytes. */
  readonly digest: string;
  readonly headBytes: number;
  /** When it was last seen to have been written. */
  readonly modifiedMs: number;
}

export function digestOf(head: Buffer): string {
  return createHash("sha256").update(head).digest("base64url");
}

/** Empty if it cannot be read. */
export function headOf(path: string): Promise<Buffer> {
  return beginningOf(contentOf(lazily(path)), HEAD_BYTES).catch(() => Buffer.alloc(0));
}

export async function beginsAs(path: string, { digest, headBytes }: Identity): Promise<boolean> {
  return digestOf((await headOf(path)).subarray(0, headBytes)) === digest;
}

export interface Rotated {
  /** What the log has become. */
  readonly itself: Found | undefined;
  /** The logs that took its place and were rotated in their turn, oldest first. */
  readonly later: readonly Found[];
}

/** Looks beside `path` for the log that was there. */
export async function traceRotation(path: string, log: Identity): Promise<Rotated> {
  const recent = (await rotationsOf(path)).filter(({ stats }) => stats.mtimeMs >= log.modifiedMs - TIME_SLACK_MS);
  const alike: Found[] = [];
  for (const each of recent) if (await beginsAs(each.path, log)) alike.push(each);
  // Of logs that begin alike, as CSV does, it is the first that is not older than we know it to be.
  const byContent = alike.find(({ stats }) => stats.mtimeMs >= log.modifiedMs) ?? alike.at(-1);
  const itself = alike.find(({ stats }) => stats.ino === log.inode) ?? (log.headBytes > 0 ? byContent : undefined);
  return { itself, later: recent.filter((each) => each !== itself && each.stats.mtimeMs >= log.modifiedMs) };
}

/** Any file of its inode passes for a log that was empty, so that one may have been filled and rotated all the same. */
export async function rotatedSinceEmpty(path: string, log: Identity): Promise<Found[]> {
  return log.headBytes > 0 ? [] : (await rotationsOf(path)).filter(({ stats }) => stats.mtimeMs > log.modifiedMs);
}

/** Oldest first. A log that is named by a link, as a container's is, may be rotated beside its target. */
async function rotationsOf(path: string): Promise<Found[]> {
  const target = await realpath(path).catch(() => path);
  const found = (await Promise.all([...new Set([path, target])].map(rotationsBeside))).flat();
  const distinct = new Map(found.map((each) => [each.stats.ino, each]));
  return [...distinct.values()].sort((one, other) => one.stats.mtimeMs - other.stats.mtimeMs);
}

/** For `app.log`: `app.log.1`, `app.log-20300131.gz`, `app-2030-01-31.log` and their like. */
async function rotationsBeside(path: string): Promise<Found[]> {
  const { dir, base, name, ext } = parse(path);
  const names = new Set(await readdir(dir).catch(() => []));
  const isRotation = (other: string) =>
    (other.startsWith(base) && /^[._-]\d[\d._TZ-]*$/.test(other.slice(base.length))) ||
    (other.startsWith(name) &&
      other.endsWith(ext) &&
      /^[._-]\d{4}[\d._TZ-]*$/.test(parse(other).name.slice(name.length)));
  const found: Found[] = [];
  for (const other of names) {
    const plain = other.replace(/\.gz$/, "");
    // While both exist, the compressed one is unfinished.
    if (!isRotation(plain) || (plain !== other && names.has(plain))) continue;
    const stats = await statOf(join(dir, other));
    if (stats?.isFile()) found.push({ path: join(dir, other), stats });
  }
  return found;
}
