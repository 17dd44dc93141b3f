// Small JSON files by which processes talk, or remember across a restart. Each kind has a version of its own.
import { readFileSync, renameSync, writeFileSync } from "node:fs";

export function encodeVersioned(version: number, content: object): string {
  return JSON.stringify({ version, ...content });
}

/** A reader sees the old content or the new, and never a part. */
export function writeVersioned(file: string, version: number, content: object, mode = 0o666): void {
  writeFileSync(`${file}.part`, encodeVersioned(version, content), { mode });
  renameSync(`${file}.part`, file);
}

/** Undefined for a file that is absent, that a power cut has left empty, or of another version. */
export function readVersioned<T>(file: string, wanted: number): T | undefined {
  try {
    const { version, ...content } = JSON.parse(readFileSync(file, "utf8"));
    return version === wanted ? content : undefined;
  } catch (error) {
    if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}
