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
};

/** Cuts files into batches. It decodes every record, so that no batch is ever bound to a bad one. */
export class FilePlanner implements PartitionPlanner<FileRange> {
  readonly #options: FileBatchOptions;
  readonly #context: HostContext;
  #files = new Map<string, Found>();
  /** What each file was like when it last had nothing more. */
  readonly #exhausted = new Map<string, string>();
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

  async partitions(): Promise<string[]> {
    const { follow, path, batchSize } = this.#options;
    if (follow) this.#list(await findFiles(path));
    this.#room = { records: batchSize, bytes: BATCH_BYTES };
    // An empty folder is an input that has ended, which takes a partition to say.
    return this.#files.size > 0 || follow ? [...this.#files.keys()] : [""];
  }

  async next(path: string, previous: FileRange | undefined): Promise<FileRange | undefined | typeof END> {
    const stats = this.#files.get(path)?.stats;
    const nothing = this.#options.follow ? undefined : END;
    const lookAt = ({ offset }: Place) => `${offset} ${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
    const from = previous?.to ?? FIRST_PLACE;
    if (!stats || this.#exhausted.get(path) === lookAt(from)) return nothing;
    if (this.#room.records <= 0 || this.#room.bytes <= 0) return undefined;
    try {
      const { range, isAtEnd } = await this.#cut(path, previous);
      if (isAtEnd) this.#exhausted.set(path, lookAt(range.to));
      if (range.to.offset > from.offset) return range;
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
