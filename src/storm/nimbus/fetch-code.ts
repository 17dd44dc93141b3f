import { createHash, randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import type { Address } from "../../thrift/address.ts";
import { formatAddress } from "../../thrift/address.ts";
import type { Access } from "../../transport/access.ts";
import { NimbusError } from "./errors.ts";
import { Link } from "./link.ts";

const LIMITS = { timeoutMs: 10_000, maxCallBytes: 1024 };

/**
 * Copies the jar whose SHA-256, in hex, is `checksum` from one of Shamal's Nimbuses, leader or not.
 * `path` appears only once it is whole and checked. Rejects with a `NimbusError`.
 */
export async function fetchCode(
  address: Address,
  checksum: string,
  path: string,
  access: Access,
  signal?: AbortSignal,
): Promise<void> {
  const link = new Link(address, { ...LIMITS, access }, signal);
  const part = `${path}.${randomUUID()}.part`;
  try {
    await pipeline(checkedChunks(link, checksum), createWriteStream(part, { flush: true }));
    await rename(part, path);
  } finally {
    link.close();
    await rm(part, { force: true });
  }
}

async function* checkedChunks(link: Link, checksum: string): AsyncGenerator<Uint8Array> {
  const hash = createHash("sha256");
  for (let offset = 0n; ; ) {
    const chunk = await link.call("shamalReadCode", { checksum, offset });
    if (chunk.length === 0) break;
    hash.update(chunk);
    offset += BigInt(chunk.length);
    yield chunk;
  }
  if (hash.digest("hex") !== checksum) {
    throw new NimbusError(`the copy of the jar ${checksum} at ${formatAddress(link.address)} is damaged.`);
  }
}
