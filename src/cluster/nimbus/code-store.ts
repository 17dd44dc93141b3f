import { Buffer } from "node:buffer";
import { createHash, randomUUID } from "node:crypto";
import { createReadStream, createWriteStream, existsSync, mkdirSync } from "node:fs";
import { open, rename, utimes } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { ExplainedError } from "../../engine/errors.ts";
import { fetchCode } from "../../storm/nimbus/fetch-code.ts";
import type { Address } from "../../thrift/address.ts";
import type { Access } from "../../transport/access.ts";
import { preview } from "../../values/json-encode.ts";
import { removeOldFiles } from "./old-files.ts";

const CHUNK_BYTES = 1024 * 1024;
/** A jar is here, and on the standbys, some time before any record names it. */
export const UNUSED_LIFE_MS = 10 * 60_000;

/** This Nimbus's copies of the topologies' jars, by checksum. */
export class CodeStore {
  readonly #folder: string;
  readonly #access: Access;
  readonly #fetches = new Map<string, Promise<void>>();

  constructor(folder: string, access: Access) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#folder = folder;
    this.#access = access;
  }

  has(checksum: string): boolean {
    return existsSync(this.#pathOf(checksum));
  }

  /** Returns its checksum. */
  async add(jar: string): Promise<string> {
    const hash = createHash("sha256");
    const part = join(this.#folder, `${randomUUID()}.part`);
    await pipeline(
      createReadStream(jar).on("data", (chunk) => hash.update(chunk)),
      createWriteStream(part, { flush: true }),
    );
    const checksum = hash.digest("hex");
    await rename(part, this.#pathOf(checksum));
    return checksum;
  }

  /** Empty from the jar's end on. */
  async read(checksum: string, offset: bigint): Promise<Uint8Array> {
    if (!this.has(checksum)) throw new ExplainedError(`it has no copy of the jar ${checksum}`);
    const file = await open(this.#pathOf(checksum));
    try {
      const { buffer, bytesRead } = await file.read(Buffer.alloc(CHUNK_BYTES), 0, CHUNK_BYTES, Number(offset));
      return buffer.subarray(0, bytesRead);
    } finally {
      await file.close();
    }
  }

  /** Makes sure of a copy, from the first of `peers` that has one. Rejects if none has. */
  async obtain(checksum: string, peers: readonly Address[], signal: AbortSignal): Promise<void> {
    if (this.has(checksum)) return utimes(this.#pathOf(checksum), new Date(), new Date());
    const fetching =
      this.#fetches.get(checksum) ?? this.#fetch(checksum, peers, signal).finally(() => this.#fetches.delete(checksum));
    this.#fetches.set(checksum, fetching);
    return fetching;
  }

  sweep(used: Iterable<string>): Promise<void> {
    return removeOldFiles(this.#folder, UNUSED_LIFE_MS, new Set([...used].map((checksum) => `${checksum}.jar`)));
  }

  async #fetch(checksum: string, peers: readonly Address[], signal: AbortSignal): Promise<void> {
    const reasons: string[] = [];
    for (const peer of peers) {
      try {
        return await fetchCode(peer, checksum, this.#pathOf(checksum), this.#access, signal);
      } catch (error) {
        reasons.push((error as Error).message);
      }
    }
    throw new ExplainedError(`cannot copy the jar ${checksum}: ${reasons.join(" ") || "no other Nimbus is running."}`);
  }

  #pathOf(checksum: string): string {
    if (!/^[\da-f]{64}$/.test(checksum)) throw new ExplainedError(`${preview(checksum)} is no SHA-256 checksum`);
    return join(this.#folder, `${checksum}.jar`);
  }
}
