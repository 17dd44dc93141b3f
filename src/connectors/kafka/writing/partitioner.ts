import type { Buffer } from "node:buffer";

const [SEED, M] = [0x9747b28c, 0x5bd1e995];

/** The partition that Java's producer picks for a key, by MurmurHash2. The library's version computes in BigInt. */
export function partitionOfKey(key: Buffer, partitions: number): number {
  const tailStart = key.length & ~3;
  let hash = SEED ^ key.length;
  for (let at = 0; at < tailStart; at += 4) {
    const word = Math.imul(key.readInt32LE(at), M);
    hash = Math.imul(hash, M) ^ Math.imul(word ^ (word >>> 24), M);
  }
  if (tailStart < key.length) hash = Math.imul(hash ^ key.readUIntLE(tailStart, key.length - tailStart), M);
  hash = Math.imul(hash ^ (hash >>> 13), M);
  return ((hash ^ (hash >>> 15)) & 0x7fffffff) % partitions;
}
