import { gunzipSync, gzipSync } from "node:zlib";
import { StoreError } from "../store/store.ts";

/** Rises when a daemon of the version before could misread a record. An added field does not raise it. */
const RECORD_VERSION = 1;
const MAX_RECORD_BYTES = 64 * 1024 * 1024;

/** Gzipped JSON, since a node is small and a spec repeats itself. */
export function encodeRecord(record: unknown): Uint8Array {
  return gzipSync(JSON.stringify({ version: RECORD_VERSION, record }));
}

export function decodeRecord<T>(data: Uint8Array, path: string): T {
  const { version, record } = parse(data) ?? {};
  if (version === RECORD_VERSION) return record as T;
  throw new StoreError(
    "unreadable",
    typeof version === "number"
      ? `${path} in ZooKeeper has format ${version}, and this Shamal reads format ${RECORD_VERSION}. Upgrade it.`
      : `${path} in ZooKeeper was not written by Shamal. Give storm.zookeeper.root a path that nothing else uses.`,
  );
}

function parse(data: Uint8Array): { version?: unknown; record?: unknown } | undefined {
  try {
    return JSON.parse(gunzipSync(data, { maxOutputLength: MAX_RECORD_BYTES }).toString());
  } catch {
    return undefined;
  }
}
