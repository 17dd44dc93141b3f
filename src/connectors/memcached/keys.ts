// Which key, on which server, stands for a name. This is a stored format.
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { hashValue, scramble } from "../../values/hash.ts";

const MAX_KEY_BYTES = 250;
const KEPT_BYTES = 200;

/**
 * A key that memcached takes: at most 250 bytes, with no space or control character. Those and `%` are escaped as in a
 * URL. What is still too long keeps its beginning, and ends in `%%` and the SHA-256 of the whole.
 */
export function keyFor(name: string): string {
  const key = name
    .replace(/[%\s\p{Cc}]/gu, encodeURIComponent)
    .replace(/\p{Cs}/gu, (half) => `%u${half.charCodeAt(0).toString(16)}`);
  if (Buffer.byteLength(key) <= MAX_KEY_BYTES) return key || "%";
  const { read } = new TextEncoder().encodeInto(key, new Uint8Array(KEPT_BYTES));
  return `${key.slice(0, read)}%%${createHash("sha256").update(key).digest("base64url")}`;
}

/** Gives the index of a key's server, by rendezvous hashing: the order of the list does not matter. */
export function serverChooser(servers: readonly string[]): (key: string) => number {
  if (servers.length === 1) return () => 0;
  const seeds = servers.map((server) => hashValue(server));
  return (key) => {
    const hash = hashValue(key);
    const scores = seeds.map((seed) => scramble(hash ^ seed) >>> 0);
    return scores.indexOf(Math.max(...scores));
  };
}
