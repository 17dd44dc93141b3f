import { readdirSync } from "node:fs";

export function foldersIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? [entry.name] : []));
}

/** Any text, as the name of one folder. */
export function folderName(id: string): string {
  return id.replace(/^\.|[%/\0]/g, (character) => `%${character.charCodeAt(0).toString(16).padStart(2, "0")}`);
}
