import { admit } from "../values/admit.ts";
import { encodeJson } from "../values/json-encode.ts";
import { DEFAULT_MAX_DEPTH } from "../values/value.ts";

const MAX_REMEMBERED = 200_000;

/** The message ids that a fault failed and no replay has yet made good. They make a run unclean. */
export class Unreplayed {
  readonly #keys = new Set<unknown>();
  #forgotten = 0;

  get count(): number {
    return this.#keys.size + this.#forgotten;
  }

  faulted(messageId: unknown): void {
    if (this.#keys.size === MAX_REMEMBERED) {
      this.#forgotten += this.#keys.size;
      this.#keys.clear();
    }
    this.#keys.add(messageKey(messageId));
  }

  acked(messageId: unknown): void {
    if (this.#keys.size > 0) this.#keys.delete(messageKey(messageId));
  }
}

/** An id that is plain data comes back from a child as a copy, so it is compared by value; others by identity. */
export function messageKey(id: unknown): unknown {
  if (typeof id !== "object" || id === null) return id;
  const plain = Array.isArray(id) || id instanceof Uint8Array || Object.getPrototypeOf(id) === Object.prototype;
  if (!plain) return id;
  try {
    return encodeJson(admit([id], DEFAULT_MAX_DEPTH)[0] ?? null, (bytes) => `<${bytes}>`);
  } catch {
    return id;
  }
}
