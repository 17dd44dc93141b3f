import type { Buffer } from "node:buffer";
import type { HostContext } from "../../engine/hosting.ts";
import type { Source } from "../shared/source.ts";
import { FatalInput } from "../shared/source-spout.ts";
import type { Bookmarks } from "./bookmarks.ts";
import { contentOf, lazily } from "./content.ts";
import { BadFile } from "./format.ts";
import type { ReadOptions } from "./format-options.ts";
import type { Found } from "./paths.ts";
import { type FileDelivery, type Progress, RECEIPTS, Reading, type Receipt } from "./reading.ts";

export interface FileMark extends Progress {
  /** A file whose size or time has changed is another file. */
  readonly edition: string;
  readonly isDone: boolean;
}

export const editionOf = ({ stats }: Found): string => `${stats.size} ${Math.floor(stats.mtimeMs)}`;

/** Says which files to read. */
export interface Supply {
  /** The next files, or none for now; undefined if there will be no more. */
  next(): Promise<readonly Found[] | undefined>;
  /** Whether a file that cannot be read stops the run. If not, it goes to `errors`. */
  readonly isStrict: boolean;
  /** Files that have gone since it was last asked. */
  takeGone?(): readonly string[];
}

interface Pass {
  readonly reading: Reading;
  readonly edition: string;
  readonly chunks: AsyncGenerator<Buffer>;
  isRead: boolean;
  isUnreadable?: boolean;
}

/** Reads finished files from start to end, one after another. */
export class WholeFiles implements Source<Receipt> {
  readonly positionOf = RECEIPTS.positionOf;
  readonly acked = RECEIPTS.acked;
  readonly #supply: Supply;
  readonly #options: ReadOptions;
  readonly #context: HostContext;
  readonly #bookmarks: Bookmarks<FileMark> | undefined;
  readonly #saved: Map<string, FileMark>;
  /** By path, until they are acked to the end. */
  readonly #passes = new Map<string, Pass>();
  /** Last first. */
  #waiting: Found[] = [];
  #current: Pass | undefined;

  constructor(
    supply: Supply,
    options: ReadOptions,
    context: HostContext,
    memory?: readonly [Bookmarks<FileMark>, Map<string, FileMark>],
  ) {
    this.#supply = supply;
    this.#options = options;
    this.#context = context;
    this.#bookmarks = memory?.[0];
    this.#saved = memory?.[1] ?? new Map();
  }

  async read(): Promise<FileDelivery[] | undefined> {
    for (;;) {
      while (this.#current === undefined) {
        const found = this.#waiting.pop();
        if (found) {
          this.#current = this.#begin(found);
          continue;
        }
        const more = await this.#supply.next();
        if (!more?.length) return more && [];
        this.#waiting = more.toReversed();
      }
      const deliveries = await this.#readOn(this.#current);
      if (deliveries.length > 0 || this.#context.signal.aborted) return deliveries;
    }
  }

  async commit(): Promise<void> {
    const marks = (this.#supply.takeGone?.() ?? []).map((path): [string, FileMark | undefined] => [path, undefined]);
    for (const [path, { reading, edition, isRead, isUnreadable }] of this.#passes) {
      const isOver = isRead && reading.run.isSettled;
      // The next run tries an unreadable file again, since its permissions or the options may have been mended.
      marks.push([path, { ...reading.progress, edition, isDone: isOver && !isUnreadable }]);
      if (isOver) this.#passes.delete(path);
    }
    await this.#bookmarks?.save(marks);
  }

  async close(): Promise<void> {
    // Not awaited, since it queues behind a read, and one from a pipe may never end.
    this.#current?.chunks.return(undefined).catch(() => {});
    await this.#bookmarks?.close();
  }

  #begin(found: Found): Pass | undefined {
    const [{ path }, edition] = [found, editionOf(found)];
    const saved = this.#saved.get(path);
    this.#saved.delete(path);
    const from = saved?.edition === edition ? saved : undefined;
    if (from?.isDone) return undefined;
    const chunks = contentOf(lazily(path), from?.offset);
    const pass = { reading: new Reading(path, this.#options, this.#context, from), edition, chunks, isRead: false };
    this.#passes.set(path, pass);
    return pass;
  }

  async #readOn(pass: Pass): Promise<FileDelivery[]> {
    const { reading, chunks } = pass;
    try {
      const { done, value } = await chunks.next();
      if (done) this.#end(pass);
      return reading.take(value);
    } catch (error) {
      if (!(error instanceof BadFile)) throw error;
      pass.isUnreadable = true;
      await chunks.return(undefined);
      if (this.#supply.isStrict) throw new FatalInput(`${reading.file} ${error.message}`);
      this.#end(pass);
      return [reading.reject(error.message)];
    }
  }

  #end(pass: Pass): void {
    pass.isRead = true;
    this.#current = undefined;
  }
}
