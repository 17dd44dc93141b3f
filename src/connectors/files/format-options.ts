import { z } from "zod";
import type { Value } from "../../values/value.ts";
import { retryOption } from "../shared/replays.ts";

export const delimiterOption = z
  .string()
  .regex(/^[\t !#-~]$/, { error: 'one ASCII character other than a quote, such as ";" or "\\t"' })
  .default(",")
  .describe("Separates the cells of CSV.");

/** What every spout of files and stdin takes. */
export const READ_OPTIONS = {
  format: z.enum(["text", "json", "csv"]).default("text").describe("A line of text, a line of JSON, or a row of CSV."),
  fields: z
    .array(z.string().min(1))
    .min(1)
    .optional()
    .describe("The keys of JSON, or the columns of CSV, to emit. For text, one name in place of `line`."),
  position: z.boolean().default(false).describe("Adds the fields `file` and `lineNumber`."),
  delimiter: delimiterOption,
  header: z
    .boolean()
    .default(true)
    .describe("Whether CSV begins with its columns' names. If not, `fields` are in order."),
  trim: z
    .boolean()
    .optional()
    .describe("Drops spaces round the cells of CSV. Unset: keeps them, and warns if the header has them."),
  skipLines: z.int().min(0).default(0).describe("Lines to pass over at the start of each file, such as a title."),
  keepBlank: z.boolean().default(false).describe("Emits the blank lines of text too."),
  maxRecordBytes: z
    .int()
    .min(1)
    .max(2 ** 28)
    .default(2 ** 24)
    .describe("A longer record goes to `errors`."),
  retry: retryOption,
};

export const readOptions = z.strictObject(READ_OPTIONS);

export type ReadOptions = z.output<typeof readOptions>;

export function checkFields({ format, fields }: ReadOptions, context: z.RefinementCtx): void {
  const refuse = (message: string) => context.addIssue({ code: "custom", path: ["fields"], input: fields, message });
  if (format === "csv" && !fields) refuse("a list of the columns to emit, since the format is csv");
  if (format === "text" && fields && fields.length > 1) refuse('one name, unless "format" is json or csv');
}

export function outputsOf({ format, fields, position }: ReadOptions): string[] {
  return [...(fields ?? [format === "json" ? "value" : "line"]), ...(position ? ["file", "lineNumber"] : [])];
}

type ValueOf<Options> = Options extends { readonly format: "json" } ? Value : string;
type NameOf<Options> = Options extends { readonly fields: readonly (infer Name extends string)[] }
  ? Name
  : Options extends { readonly format: "json" }
    ? "value"
    : "line";

/** The fields that these options give. */
export type FieldsRead<Options> = { readonly [Name in NameOf<Options>]: ValueOf<Options> } & (Options extends {
  readonly position: true;
}
  ? { readonly file: string; readonly lineNumber: number }
  : unknown);
