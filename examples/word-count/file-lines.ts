import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";

/** The lines of UTF-8 files, read only as fast as they are taken. */
export async function* fileLines(files: readonly string[]): AsyncGenerator<string> {
  for (const file of files) {
    for await (const line of createInterface({ input: createReadStream(file), crlfDelay: Infinity })) {
      // Bytes of another encoding are read as U+FFFD, and would cut words in two.
      if (/[\0\uFFFD]/.test(line)) throw new Error(`${file} is not UTF-8 text. Convert it, for example with iconv.`);
      yield line;
    }
  }
}
