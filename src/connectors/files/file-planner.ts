import type { Stats } from "node:fs";
import { basename } from "node:path";
import { ExplainedError, StartError } from "../../engine/errors.ts";
import type { HostContext } from "../../engine/hosting.ts";
import { END } from "../../trident/contracts.ts";
import type { PartitionPlanner } from "../../trident/spouts/partitioned.ts";
import { Reject } from "../shared/rejects.ts";
import { reasonOf } from "../shared/retry.ts";
import type { FileBatchOptions } from "./file-batch-spout.ts";
import { FIRST_PLACE, FileRanges, type Place } from "./file-ranges.ts";
import { BadFile } from "./format.ts";
import { type Found, findAll, findFiles, warnOfAbsent } from "./paths.ts";

const BATCH_BYTES = 2 ** 24;
const START_AFRESH = "Give new input a new name, or start afresh with new state";

/** A stored format, inside Trident's metadata. */
export type FileRange = {
  readonly from: Place;
  readonly to: Place;
  readonly records: number;
  /** Digests of the first and the last bytes before `to`. They tell the file from another of the same name. */
  readonly head: string;
  readonly tail?: string;
  /** What the file keeps when it is renamed or moved. */
  readonly id?: string | null;
};

/** Cuts files into batches. It decodes every record, so that no batch is ever bound to a bad one. */
export class FilePlanner implements PartitionPlanner<FileRange> {
  readonly #options: FileBatchOptions;
  readonly #context: HostContext;
  #files = new Map<string, Found>();
  /** What each file was like when it last had nothing more. */
  readonly #exhausted = new Map<string, string>();
  /** The last ranges of files that are no longer listed under the name that they had, by the file's id. */
  #departed = new Map<string, readonly [path: string, range: FileRange]>();
  #reading: FileRanges | undefined;
  #room = { records: 0, bytes: 0 };

  static async open(options: FileBatchOptions, context: HostContext): Promise<FilePlanner> {
    const planner = new FilePlanner(options, context);
    if (options.follow) await warnOfAbsent(options.path, context);
    else planner.#list(await findAll(options.path));
    return planner;
  }

  private constructor(options: FileBatchOptions, context: HostContext) {
    this.#options = options;
    this.#context = context;
  }

  async partitions(known: ReadonlyMap<string, FileRange>): Promise<string[]> {
    const { follow, path, batchSize } = this.#options;
    if (follow) this.#list(await findFiles(path));
    const departed = [...known].filter(
      ([name, { id }]) => !this.#files.has(name) || (id && id !== idOf(this.#files.get(name)?.stats)),
    );
    // Of a file that has had several names, the furthest range is the one that stays.
    departed.sort(([, a], [, b]) => a.to.offset - b.to.offset);
    this.#departed = new Map(departed.map((entry) => [entry[1].id ?? entry[0], entry]));
    this.#room = { records: batchSize, bytes: BATCH_BYTES };
    // An empty folder is an input that has ended, which takes a partition to say.
    return this.#files.size > 0 || follow ? [...this.#files.keys()] : [""];
  }

  async next(path: string, own: FileRange | undefined): Promise<FileRange | undefined | typeof END> {
    const stats = this.#files.get(path)?.stats;
    const id = idOf(stats);
    const previous = this.#furthest(id, own);
    const nothing = this.#options.follow ? undefined : END;
    const lookAt = ({ offset }: Place) => `${offset} ${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
    const from = previous?.to ?? FIRST_PLACE;
    if (!stats || this.#exhausted.get(path) === lookAt(from)) return nothing;
    if (this.#room.records <= 0 || this.#room.bytes <= 0) return undefined;
    try {
      const { range, isAtEnd } = await this.#cut(path, previous);
      if (!previous && range.to.offset > 0) await this.#warnOfCopy(path);
      if (isAtEnd) this.#exhausted.set(path, lookAt(range.to));
      if (range.to.offset > from.offset) return { ...range, id };
      return isAtEnd ? nothing : undefined;
    } catch (error) {
      await this.close();
      if (this.#options.follow && (error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      const what = error instanceof BadFile ? error.message : `cannot be read: ${reasonOf(error)}`;
      this.#context.abort(new ExplainedError(`${path} ${what}`));
      return undefined;
    }
  }

  async close(): Promise<void> {
    await this.#reading?.close();
  }

  #list(found: readonly Found[]): void {
    const pipe = found.find(({ stats }) => !stats.isFile());
    if (pipe) throw new StartError(`${pipe.path} is not a regular file, so a batch of it could not be read again`);
    this.#files = new Map(found.map((file) => [file.path, file]));
  }

  /** A file that was renamed or moved goes on from where it had got to under its other name. */
  #furthest(id: string | null, own: FileRange | undefined): FileRange | undefined {
    const former = id === null ? undefined : this.#departed.get(id)?.[1];
    if (!former || !own) return former ?? own;
    return own.id === id && own.to.offset >= former.to.offset ? own : former;
  }

  /** A copy cannot be told from new input that happens to be alike, so it is read. */
  async #warnOfCopy(path: string): Promise<void> {
    const [name, range] = [...this.#departed.values()].findLast(([name]) => basename(name) === basename(path)) ?? [];
    if (!range || range.head !== (await this.#reading?.headBefore(range.to.offset))) return;
    this.#context.log.warn(
      `${path} is read as new input, but it begins like ${name}, of which ${range.to.lines} lines have been read. ` +
        "If it is a copy of that file, those lines now count twice",
    );
  }

  async #cut(path: string, previous: FileRange | undefined) {
    if (this.#reading?.path !== path) {
      await this.close();
      this.#reading = new FileRanges(path, this.#options, this.#context);
    }
    const file = this.#reading;
    const from = previous?.to ?? FIRST_PLACE;
    const difference = previous && (await differenceFrom(previous, file));
    if (difference) {
      throw new BadFile(`is not the file of which ${from.lines} lines have been read: ${difference}. ${START_AFRESH}`);
    }
    let records = 0;
    const { to, tail, isAtEnd } = await file.read(
      from,
      { ...this.#room, isGrowing: this.#options.follow },
      (record) => {
        if (record instanceof Reject && !this.#passesOver(record, records === 0)) return false;
        return ++records > 0;
      },
    );
    this.#room = { records: this.#room.records - records, bytes: this.#room.bytes - (to.offset - from.offset) };
    return { range: { from, to, records, head: await file.headBefore(to.offset), tail }, isAtEnd };
  }

  /** The records before a bad one get a batch of their own. */
  #passesOver({ values: [, reason, { file, line }] }: Reject, isFirst: boolean): boolean {
    const { skipBad } = this.#options;
    if (skipBad) this.#context.log.warn(`passed over line ${line} of ${file}: ${reason}`);
    else if (isFirst) throw new BadFile(`has a bad record at line ${line}: ${reason}. Mend it, or set "skipBad"`);
    return skipBad;
  }
}

async function differenceFrom({ to, head, tail }: FileRange, file: FileRanges): Promise<string | undefined> {
  if (head !== (await file.headBefore(to.offset))) return "it begins differently";
  return tail === undefined || tail === (await file.tailBefore(to.offset)) ? undefined : "those lines have changed";
}

/** The number of an inode is used again, so it is an id only with a time of birth, which some file systems lack. */
function idOf(stats: Stats | undefined): string | null {
  return stats?.birthtimeMs
    ? [stats.ino, Math.round(stats.birthtimeMs * 1000)].map((n) => n.toString(36)).join(".")
    : null;
}
