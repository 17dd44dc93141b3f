import { Buffer } from "node:buffer";
import { createWriteStream } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import process from "node:process";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import yazl from "yazl";
import { removingAfterwards } from "../../multilang/scratch-folder.ts";

/** A file of a jar, under a name with `/` between its folders: one on disk, or given content. */
export type JarEntry = { readonly name: string; readonly executable?: boolean } & (
  | { readonly path: string }
  | { readonly content: string | Uint8Array }
);

/** A zip holds local time, so this is the same in every time zone. */
const MTIME = new Date(2000, 0, 1);

/** The same entries give the same bytes. A failure leaves any earlier file at `path` as it was. */
export async function writeJar(path: string, entries: readonly JarEntry[]): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const zip = new yazl.ZipFile();
  const bytes = zip.outputStream as Readable;
  zip.on("error", (error) => bytes.destroy(error));
  for (const entry of entries) {
    const options = { mtime: MTIME, forceDosTimestamp: true, mode: entry.executable ? 0o100755 : 0o100644 };
    if ("path" in entry) zip.addFile(entry.path, entry.name, options);
    else zip.addBuffer(Buffer.from(entry.content), entry.name, options);
  }
  zip.end();
  await removingAfterwards(resolve(`${path}.${process.pid}.part`), async (partial) => {
    await pipeline(bytes, createWriteStream(partial));
    await rename(partial, path);
  });
}
