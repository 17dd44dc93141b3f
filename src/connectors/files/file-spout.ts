import { z } from "zod";
import { LOCAL_INPUT } from "../../topology/checks/local-input.ts";
import { Bookmarks } from "./bookmarks.ts";
import { checkFields, READ_OPTIONS } from "./format-options.ts";
import { findAll, isOwn, pathOption } from "./paths.ts";
import { readerBuiltin } from "./reader-builtin.ts";
import { type FileMark, WholeFiles } from "./whole-files.ts";

/** @documented */
export const fileOptions = z.strictObject({
  path: pathOption,
  resume: z.boolean().default(false).describe("Keeps offsets, so that the next run reads only what was not acked."),
});

const options = fileOptions.extend(READ_OPTIONS).superRefine(checkFields);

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
