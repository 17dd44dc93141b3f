// The small files by which a supervisor knows, after a restart, what it had done.
import { encodeVersioned, readVersioned, writeVersioned } from "../../worker/versioned-file.ts";

const VERSION = 1;

export const encodeLocal = (content: object) => encodeVersioned(VERSION, content);
export const writeLocal = (file: string, content: object) => writeVersioned(file, VERSION, content);
export const readLocal = <T>(file: string) => readVersioned<T>(file, VERSION);
