import { readdirSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { JarEntry } from "./write-jar.ts";

/** Every file at or below `path`, as entries under `name`. Links are followed, as `jar` does; a loop ends in ELOOP. */
export function entriesAt(path: string, name = ""): JarEntry[] {
  const stats = statSync(path);
  if (stats.isFile()) return [{ name, path, executable: (stats.mode & 0o100) !== 0 }];
  const children = stats.isDirectory() ? readdirSync(path).sort() : [];
  return children.flatMap((child) => entriesAt(join(path, child), posix.join(name, child)));
}
