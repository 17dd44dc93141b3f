import { randomUUID } from "node:crypto";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { HostContext } from "../../engine/hosting.ts";
import { reasonOf } from "../shared/retry.ts";
import type { Source } from "../shared/source.ts";
import { type Bookmarks, nameWithin, shareOf } from "./bookmarks.ts";
import { START } from "./cutter.ts";
import { BadFile } from "./format.ts";
import type { ReadOptions } from "./format-options.ts";
import { OpenLog, TRUNCATED } from "./open-log.ts";
import { type Found, findFiles, isOwn } from "./paths.ts";
import { type FileDelivery, type Progress, RECEIPTS, Reading, type Receipt } from "./reading.ts";
import { beginsAs, headOf, type Identity, rotatedSinceEmpty, traceRotation } from "./rotation.ts";

export interface FollowOptions extends ReadOptions {
  readonly path: readonly string[];
  readonly poll: number;
  readonly linger: number;
}

export interface LogMark extends Progress, Identity {
  /** Where it was when it was last written to. */
  readonly path: string;
}

/** One log, from its first line to its last, under whatever names it has. */
interface Pass {
  readonly name: string;
  readonly reading: Reading;
  log: OpenLog;
  /** A log that has been rotated away is closed once it has been quiet for `linger`. */
  state: "followed" | "rotated" | "closed";
  activeMs: number;
  isUnreadable?: boolean;
}

/** The same for a log that is renamed within its folder, so that it stays with its task. */
const placeOf = (path: string, inode: number) => `${dirname(path)}:${inode}`;

/** Follows files as they grow, through rotation and truncation. */
export class FollowedLogs implements Source<Receipt> {
  readonly positionOf = RECEIPTS.positionOf;
  readonly acked = RECEIPTS.acked;
  readonly #options: FollowOptions;
  readonly #context: HostContext;
  readonly #bookmarks: Bookmarks<LogMark>;
  /** Oldest first, until they are acked to their ends. */
  readonly #passes = new Set<Pass>();
  readonly #forgotten: string[] = [];
  readonly #batches: AsyncGenerator<FileDelivery[]>;

  constructor(
    options: FollowOptions,
    context: HostContext,
    [bookmarks, saved]: [Bookmarks<LogMark>, Map<string, LogMark>],
  ) {
    this.#options = options;
    this.#context = context;
    this.#bookmarks = bookmarks;
    this.#batches = this.#follow(saved);
  }

  async read(): Promise<FileDelivery[]> {
    return (await this.#batches.next()).value ?? [];
  }

  async commit(): Promise<void> {
    const done = [...this.#passes].filter(({ state, reading }) => state === "closed" && reading.run.isSettled);
    for (const pass of done) this.#passes.delete(pass);
    const gone = [...this.#forgotten.splice(0), ...done.map(({ name }) => name)];
    // In this order, since a write of several rows need not be atomic, and a log's mark leads to its successors.
    await this.#bookmarks.save(
      [...this.#passes].map(({ name, reading, log }) => [
        name,
        { path: reading.file, ...reading.progress, ...log.identity },
      ]),
    );
    await this.#bookmarks.save(gone.map((name) => [name, undefined]));
  }

  async close(): Promise<void> {
    await this.#batches.return(undefined);
    await Promise.all(this.#open().map(({ log }) => log.close()));
    await this.#bookmarks.close();
  }

  #open(): Pass[] {
    return [...this.#passes].filter(({ state }) => state !== "closed");
  }

  async *#follow(saved: Map<string, LogMark>): AsyncGenerator<FileDelivery[]> {
    await this.#resume(saved);
    for (let scannedMs = Number.NEGATIVE_INFINITY; ; ) {
      if (this.#context.now() - scannedMs >= this.#options.poll) {
        scannedMs = this.#context.now();
        await this.#scan();
      }
      // Each path has a turn, in which a log waits for the ones that it replaced.
      const busyPaths = new Set<string>();
      for (const pass of this.#open()) {
        const deliveries = busyPaths.has(pass.reading.file) ? undefined : await this.#readOn(pass);
        if (deliveries === undefined) continue;
        busyPaths.add(pass.reading.file);
        if (deliveries.length > 0) yield deliveries;
      }
      if (busyPaths.size > 0) continue;
      await sleep(this.#options.poll, undefined, { signal: this.#context.signal }).catch(() => {});
      yield [];
    }
  }

  /** Finds each log of the last run, wherever it is now. */
  async #resume(saved: Map<string, LogMark>): Promise<void> {
    const present = await this.#present();
    const successors: [name: string, path: string, later: readonly Found[]][] = [];
    for (const [name, mark] of [...saved].sort(([, one], [, other]) => one.modifiedMs - other.modifiedMs)) {
      const there = present.get(placeOf(mark.path, mark.inode));
      const isThere = there && there.stats.size >= mark.offset && (await beginsAs(there.path, mark));
      const missed = isThere ? await rotatedSinceEmpty(mark.path, mark) : [];
      if (missed.length > 0) {
        // The first scan begins the live log anew, after these.
        successors.push([name, mark.path, missed]);
        continue;
      }
      const { itself, later } = isThere ? { itself: there, later: [] } : await traceRotation(mark.path, mark);
      if (itself) await this.#begin(name, itself, mark.path, isThere ? "followed" : "rotated", mark);
      else this.#context.log.warn(`${mark.path} is not the file that was read to line ${mark.lines}, which is gone`);
      successors.push([name, mark.path, later]);
    }
    for (const [name, path, later] of successors) await this.#catchUp(name, path, later);
    const resumed = new Set([...this.#passes].map(({ name }) => name));
    this.#forgotten.push(...[...saved.keys()].filter((name) => !resumed.has(name)));
  }

  async #present(): Promise<Map<string, Found>> {
    const files = await findFiles(this.#options.path);
    // A compressed log is an old one under a new name.
    const live = files.filter(({ path, stats }) => stats.isFile() && !path.endsWith(".gz"));
    return new Map(live.map((file) => [placeOf(file.path, file.stats.ino), file]));
  }

  async #scan(): Promise<void> {
    const unseen = await this.#present();
    for (const pass of this.#open()) {
      const { reading, log } = pass;
      const place = placeOf(reading.file, log.identity.inode);
      if (unseen.delete(place)) pass.state = "followed";
      else if (pass.state === "followed") {
        [pass.state, pass.activeMs] = ["rotated", this.#context.now()];
        await this.#catchUp(pass.name, reading.file, (await traceRotation(reading.file, log.identity)).later);
      }
    }
    for (const [place, file] of unseen) {
      if (isOwn(place, this.#context)) await this.#begin(nameWithin(place, randomUUID()), file, file.path, "followed");
    }
  }

  /** Reads the logs that came and went at `path` while nobody was looking. */
  async #catchUp(predecessor: string, path: string, later: readonly Found[]): Promise<void> {
    for (const file of later) {
      const isKnown = [...this.#passes].some(({ log }) => log.identity.inode === file.stats.ino);
      if (!isKnown) await this.#begin(nameWithin(shareOf(predecessor), randomUUID()), file, path, "rotated");
    }
  }

  async #begin(name: string, file: Found, shown: string, state: Pass["state"], from: Progress = START): Promise<void> {
    try {
      const log = await OpenLog.open(file.path, from.offset, await headOf(file.path));
      const reading = new Reading(shown, this.#options, this.#context, from);
      this.#passes.add({ name, reading, log, state, activeMs: this.#context.now() });
    } catch (error) {
      this.#context.log.warnOnce(`open ${file.path}`, `cannot read ${file.path}: ${reasonOf(error)}`);
    }
  }

  /** Undefined if the log has nothing new. */
  async #readOn(pass: Pass): Promise<FileDelivery[] | undefined> {
    try {
      const chunk = await pass.log.next();
      if (chunk === TRUNCATED) return await this.#moveToCopy(pass);
      if (chunk === undefined) {
        const isOver = pass.state === "rotated" && this.#context.now() - pass.activeMs >= this.#options.linger;
        return isOver ? await this.#finish(pass) : undefined;
      }
      pass.activeMs = this.#context.now();
      return pass.isUnreadable ? [] : pass.reading.take(chunk);
    } catch (error) {
      if (!(error instanceof BadFile)) throw error;
      pass.isUnreadable = true;
      return [pass.reading.reject(error.message)];
    }
  }

  /** The rest of a truncated log is in its copy, if one was made. The next scan begins the file anew. */
  async #moveToCopy(pass: Pass): Promise<FileDelivery[]> {
    const { log, reading } = pass;
    const { itself, later } = await traceRotation(reading.file, log.identity);
    const copy = itself?.stats.ino === log.identity.inode ? undefined : itself;
    this.#context.log.info(`${reading.file} was truncated${copy ? `, and the rest is read from ${copy.path}` : ""}`);
    await this.#catchUp(pass.name, reading.file, later);
    if (!copy) return this.#finish(pass);
    pass.log = await OpenLog.open(copy.path, log.offset, await headOf(copy.path));
    [pass.state, pass.activeMs] = ["rotated", this.#context.now()];
    await log.close();
    return [];
  }

  async #finish(pass: Pass): Promise<FileDelivery[]> {
    const last = pass.isUnreadable ? [] : pass.reading.take();
    pass.state = "closed";
    await pass.log.close();
    return last;
  }
}
