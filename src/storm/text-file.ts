import { isUtf8 } from "node:buffer";
import { accessSync, constants, createReadStream, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { nearest } from "../topology/suggest.ts";

const MAX_FILE_BYTES = 2 ** 20;

/** Why a file cannot be read, as the rest of a sentence about it. */
export function fileFault(file: string): string | undefined {
  try {
    accessSync(file, constants.R_OK);
    return statSync(file).isDirectory() ? "is a folder. Name a file in it." : undefined;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return `does not exist.${lookalikeOf(file)}`;
    return code === "EACCES" ? "cannot be read: permission is denied." : `cannot be read (${code}).`;
  }
}

/** A file's text, with `\n` for every line end; or else why not, as the rest of a sentence about the file. */
export async function readText(file: string): Promise<{ text: string } | { fault: string }> {
  const fault = fileFault(file);
  if (fault) return { fault };
  const bytes = await buffer(createReadStream(file, { end: MAX_FILE_BYTES }));
  if (bytes.length > MAX_FILE_BYTES) return { fault: "is larger than the limit of 1 MiB. Keep data in resources." };
  // UTF-16 without a byte order mark can be valid UTF-8, with a NUL beside each letter.
  if (!isUtf8(bytes) || bytes.includes(0)) return { fault: "is not UTF-8 text. Save it as UTF-8." };
  return { text: new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n") };
}

function lookalikeOf(file: string): string {
  try {
    const likely = nearest(basename(file), readdirSync(dirname(file)), 2);
    return likely === undefined ? "" : ` Did you mean "${join(dirname(file), likely)}"?`;
  } catch {
    // Its folder is missing too.
    return "";
  }
}
