import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";

/** The lines of UTF-8 files, read only as fast as they are taken. */
export async function* fileLines(files: readonly string[]): AsyncGenerator<string> {
  for (const file of files) yield* createInterface({ input: createReadStream(file), crlfDelay: Infinity });
}
