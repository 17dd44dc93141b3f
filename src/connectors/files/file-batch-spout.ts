import { z } from "zod";
import { ExplainedError } from "../../engine/errors.ts";
import type { HostContext } from "../../engine/hosting.ts";
import { LOCAL_INPUT } from "../../topology/checks/local-input.ts";
import type { BatchSpout } from "../../trident/contracts.ts";
import { type ReadyMadeSpout, readyMadeSpout } from "../../trident/ready-made.ts";
import { opaqueSpout, type PartitionReader, transactionalSpout } from "../../trident/spouts/partitioned.ts";
import type { Values } from "../../values/value.ts";
import { Reject } from "../shared/rejects.ts";
import { reasonOf } from "../shared/retry.ts";
import { FilePlanner, type FileRange } from "./file-planner.ts";
import { FileRanges } from "./file-ranges.ts";
import { BadFile } from "./format.ts";
import { checkFields, type FieldsRead, outputsOf, READ_OPTIONS, type ReadOptions } from "./format-options.ts";
import { pathOption } from "./paths.ts";

const { retry: _, ...FORMAT_OPTIONS } = READ_OPTIONS;

const options = z
  .strictObject({
    path: pathOption,
    ...FORMAT_OPTIONS,
    maxRecordBytes: FORMAT_OPTIONS.maxRecordBytes.describe("A longer record is a bad one."),
    batchSize: z.int().min(1).default(10_000).describe("The most records in a batch."),
    follow: z.boolean().default(false).describe("Waits for more lines and more files, instead of finishing."),
    skipBad: z.boolean().default(false).describe("Passes over a bad record with a warning, instead of stopping."),
    kind: z
      .enum(["transactional", "opaque"])
      .default("transactional")
      .describe("Whether a replay repeats its batch, or is cut afresh from the files as they then are."),
  })
  .superRefine((given, context) => checkFields(given as unknown as ReadOptions, context));

export type FileBatchOptions = z.output<typeof options> & ReadOptions;

type Given = Omit<z.input<typeof options>, "fields"> & { readonly fields?: readonly string[] };

interface FileBatchSpout {
  <const Options extends Given>(given: Options): BatchSpout<FieldsRead<Options>>;
  /** @internal */
  readonly about: ReadyMadeSpout<typeof options>["about"];
}

/** A Trident spout of files, each of which is a partition. The next run goes on where this one stopped. */
export const fileBatchSpout = readyMadeSpout(
  { name: "file", summary: "Reads files in batches, and goes on where the last run stopped.", options },
  (checked) => {
    const given = checked as FileBatchOptions;
    return (given.kind === "opaque" ? opaqueSpout : transactionalSpout)({
      outputs: outputsOf(given),
      config: { [LOCAL_INPUT]: "files" },
      pollMs: 100,
      planner: (context) => FilePlanner.open(given, context as unknown as HostContext),
      reader: (context) => readerOf(given, context as HostContext),
    });
  },
) as unknown as FileBatchSpout;

function readerOf(options: FileBatchOptions, context: HostContext): PartitionReader<FileRange> {
  let file: FileRanges | undefined;

  async function emitRange(path: string, range: FileRange, emit: (row: Values) => void) {
    const { from, to, records, head, tail } = range;
    if (file?.path !== path) {
      await file?.close();
      file = new FileRanges(path, options, context);
    }
    let found = 0;
    const read = await file.read(from, { records: Number.POSITIVE_INFINITY, end: to.offset }, (record) => {
      if (!(record instanceof Reject)) emit(record as Values);
      return ++found > 0;
    });
    const endsAlike = read.to.offset === to.offset && read.tail === (tail ?? read.tail);
    if (found === records && endsAlike && (await file.headBefore(to.offset)) === head) return;
    throw new BadFile(`has changed in lines ${from.lines + 1} to ${to.lines}, which a batch had begun to read`);
  }

  return {
    async emit(path, range, out) {
      try {
        await emitRange(path, range, (row) => out.emit(row));
      } catch (error) {
        await file?.close();
        const isGone = (error as NodeJS.ErrnoException).code === "ENOENT";
        if (!(error instanceof BadFile || isGone)) throw error;
        const what = isGone ? "is gone, and a batch had begun to read it" : reasonOf(error);
        if (options.kind !== "opaque") {
          context.abort(new ExplainedError(`${path} ${what}. Put it back as it was, or start afresh with new state`));
        }
        throw new ExplainedError(`${path} ${what}`);
      }
    },
    close: () => file?.close(),
  };
}
