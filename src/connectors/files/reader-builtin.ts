import type { z } from "zod";
import { type About, builtin } from "../../topology/builtin.ts";
import type { RecordSpout, SourceSpoutOptions } from "../shared/source-spout.ts";
import { sourceSpout } from "../shared/source-spout.ts";
import { type FieldsRead, outputsOf, type ReadOptions } from "./format-options.ts";
import type { Receipt } from "./reading.ts";

type Given<S extends z.ZodType> = Omit<z.input<S>, "fields"> & { readonly fields?: readonly string[] };

/** A built-in whose fields, and their types, follow from its options. */
export interface ReaderBuiltin<S extends z.ZodType> {
  <const Options extends Given<S>>(options: Options): RecordSpout<FieldsRead<Options>>;
  /** @internal */
  readonly about: About<S>;
}

export function readerBuiltin<S extends z.ZodType<ReadOptions>>(
  about: Omit<About<S>, "role">,
  define: (options: z.output<S>) => Pick<SourceSpoutOptions<Receipt>, "open" | "config">,
): ReaderBuiltin<S> {
  return builtin({ ...about, role: "spout" }, (options) =>
    sourceSpout({ outputs: outputsOf(options), retry: options.retry, ...define(options) }),
  ) as unknown as ReaderBuiltin<S>;
}
