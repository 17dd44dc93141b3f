// The small files by which a supervisor knows, after a restart, what it had done.
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";

const VERSION = 1;

export function writeLocal(file: string, content: object): void {
  writeFileSync(`${file}.part`, encodeLocal(content));
  renameSync(`${file}.part`, file);
}

export function encodeLocal(content: object): string {
  return JSON.stringify({ version: VERSION, ...content });
}

/** Undefined for a file that is absent, that a power cut has left empty, or of another version. */
export function readLocal<T>(file: string): T | undefined {
  try {
    const { version, ...content } = JSON.parse(readFileSync(file, "utf8"));
    return version === VERSION ? content : undefined;
  } catch (error) {
    if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

export function foldersIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? [entry.name] : []));
}

/** Any text, as the name of one folder. */
export function folderName(id: string): string {
  return id.replace(/^\.|[%/\0]/g, (character) => `%${character.charCodeAt(0).toString(16).padStart(2, "0")}`);
}
