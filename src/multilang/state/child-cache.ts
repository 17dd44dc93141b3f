import { ENTRY_BYTES } from "../../state/state-cache.ts";
import type { StateRow } from "../../topology/state-store.ts";

/**
 * The host's account of the keys that a child has in memory. A child forgets only when it is told to, and then
 * everything, so what it has is always newer than any row that is on its way to it.
 */
export class ChildCache {
  /** Whether the child has every key of its task, so that it can take any other for absent. */
  isComplete = false;
  /** It has been told to forget, and has yet to say that it has. */
  isForgetting = false;
  readonly #maxBytes: number;
  readonly #sizes = new Map<string, number>();
  #bytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** 1 at its limit. */
  get fullness(): number {
    return this.#bytes / this.#maxBytes;
  }

  has(key: string): boolean {
    return this.#sizes.has(key);
  }

  note(key: string, value: string | undefined): void {
    const bytes = ENTRY_BYTES + key.length + (value?.length ?? 0);
    const before = this.#sizes.get(key) ?? 0;
    if (bytes !== before) this.#sizes.set(key, bytes);
    this.#bytes += bytes - before;
  }

  forgot(): void {
    this.#sizes.clear();
    this.#bytes = 0;
    this.isForgetting = false;
  }
}

/** A row as the dialect has it: `[key]`, `[key, value]` or `[key, value, expiresMs]`. */
export function rowText({
  key,
  value,
  expiresMs,
}: Pick<StateRow, "key" | "expiresMs"> & { value?: string | undefined }) {
  if (value === undefined) return `[${key}]`;
  return expiresMs === undefined ? `[${key},${value}]` : `[${key},${value},${expiresMs}]`;
}

export function rowsFrame(rows: readonly string[]): string {
  return `{"command":"state_rows","rows":[${rows}]}`;
}

/** The reply to a request. With a cursor, there is more. */
export function pageFrame(rows: readonly string[], cursor: number | null = null): string {
  return `{"command":"state_page","cursor":${cursor},"rows":[${rows}]}`;
}
