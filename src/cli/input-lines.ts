import type { Buffer } from "node:buffer";
import { createReadStream } from "node:fs";
import process from "node:process";
import { ExplainedError } from "../engine/errors.ts";
import { LineReader } from "../multilang/lines/line-reader.ts";
import { fileFault } from "../storm/text-file.ts";
import { ValueError } from "../values/value.ts";

const MAX_LINE_BYTES = 2 ** 28;

/**
 * What `parse` makes of each line of a file, or of stdin, in the runs in which they arrive. Undefined skips a line.
 * A `ValueError` gets the line's place, and is thrown once the lines before it have been taken.
 */
export async function* parsedLines<T>(
  file: string | undefined,
  parse: (line: string) => T | undefined,
): AsyncGenerator<T[]> {
  const fault = file !== undefined && fileFault(file);
  if (fault) throw new ExplainedError(`${file} ${fault}`);
  let items: T[] = [];
  let number = 1;
  try {
    for await (const lines of linesOf(file === undefined ? process.stdin : createReadStream(file))) {
      for (const line of lines) {
        const item = parse(line);
        if (item !== undefined) items.push(item);
        number++;
      }
      if (items.length > 0) yield items;
      items = [];
    }
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    if (items.length > 0) yield items;
    throw new ExplainedError(`${file ?? "stdin"}:${number}: ${error.message}`);
  }
}

/** Reads ahead, so that what the first lines say is known before a child starts. */
export async function primed<T>(runs: AsyncGenerator<T[]>): Promise<AsyncIterable<T[]>> {
  const first = await runs.next();
  return (async function* () {
    if (!first.done) yield first.value;
    yield* runs;
  })();
}

async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Iterable<string>> {
  const reader = new LineReader(MAX_LINE_BYTES);
  for await (const chunk of chunks) yield reader.read(chunk);
  yield reader.read();
}
