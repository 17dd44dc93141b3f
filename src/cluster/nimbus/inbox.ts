import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { appendFile, rename, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ExplainedError } from "../../engine/errors.ts";
import { MAX_BYTES } from "../../storm/jar/unpack-jar.ts";
import { preview } from "../../values/json-encode.ts";
import { removeOldFiles } from "./old-files.ts";

const LOCATION = /^stormjar-[\da-f-]{36}\.jar$/;

/** Uploads, each under a location of our choosing. One may be submitted many times, until it expires. */
export class Inbox {
  readonly #folder: string;
  readonly #lifeMs: number;

  constructor(folder: string, lifeMs: number) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#folder = folder;
    this.#lifeMs = lifeMs;
  }

  async begin(): Promise<string> {
    const location = `stormjar-${randomUUID()}.jar`;
    await writeFile(join(this.#folder, `${location}.part`), "");
    return location;
  }

  async append(location: string, chunk: Uint8Array): Promise<void> {
    const path = this.#find(location, ".part");
    if ((await stat(path)).size + chunk.length > MAX_BYTES) throw new ExplainedError("a jar may be 8 GiB at most");
    await appendFile(path, chunk);
  }

  async finish(location: string): Promise<void> {
    await rename(this.#find(location, ".part"), join(this.#folder, location));
  }

  /** Of a finished upload. */
  pathOf(location: string): string {
    return this.#find(location, "");
  }

  sweep(): Promise<void> {
    return removeOldFiles(this.#folder, this.#lifeMs);
  }

  #find(location: string, suffix: string): string {
    const path = join(this.#folder, location + suffix);
    if (LOCATION.test(location) && existsSync(path)) return path;
    throw new ExplainedError(
      `there is no ${suffix ? "open" : "finished"} upload ${preview(location)} here; upload the jar again`,
    );
  }
}
