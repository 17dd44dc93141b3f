import { resolve } from "node:path";
import { z } from "zod";
import { StartError } from "../../engine/errors.ts";
import { LOCAL_INPUT } from "../../topology/checks/local-input.ts";
import { describe } from "../../topology/describe.ts";
import { Bookmarks } from "./bookmarks.ts";
import { checkFields, READ_OPTIONS } from "./format-options.ts";
import { type Found, findFiles, isOwn, pathOption, statOf } from "./paths.ts";
import { readerBuiltin } from "./reader-builtin.ts";
import { type FileMark, WholeFiles } from "./whole-files.ts";

const options = z
  .strictObject({
    path: pathOption,
    resume: z.boolean().default(false).describe("Keeps offsets, so that the next run reads only what was not acked."),
    ...READ_OPTIONS,
  })
  .superRefine(checkFields);

/** Reads files to their ends, and finishes. */
export const fileSpout = readerBuiltin(
  { name: "file", summary: "Reads files to their ends, and finishes.", options },
  (options) => ({
    config: { [LOCAL_INPUT]: "files", ...(options.resume && { "shamal.state": true }) },
    async open(context) {
      const files = await findAll(options.path);
      const batches = [files.filter(({ path }) => isOwn(path, context))];
      const supply = { isStrict: true, next: async () => batches.pop() };
      return new WholeFiles(
        supply,
        options,
        context,
        options.resume ? await Bookmarks.open<FileMark>(context) : undefined,
      );
    },
  }),
);

/** A pattern that finds nothing is more often a mistake than an empty input. An empty folder is taken at its word. */
async function findAll(patterns: readonly string[]): Promise<Found[]> {
  const files = new Map<string, Found>();
  for (const pattern of patterns) {
    const found = await findFiles([pattern]);
    if (found.length === 0 && !(await statOf(pattern))) {
      throw new StartError(`there is no file ${describe(pattern)} (${resolve(pattern)}). Correct the option "path"`);
    }
    for (const file of found) files.set(file.path, file);
  }
  return [...files.values()];
}
