import type { EngineTuple } from "../engine/tuple.ts";
import { hashValue } from "../values/hash.ts";

/** A suspect that is not replayed in this time never will be. */
const MEMORY_MS = 15 * 60_000;
const MAX_SUSPECTS = 200_000;

export interface Suspect {
  /** Crashes at which these values were in hand. */
  crashes: number;
  /** Those at which nothing else was. */
  soloCrashes: number;
  /** How many were in hand at the last one. */
  company: number;
  lastCrashMs: number;
}

/**
 * The values that one component's children had in hand when they crashed, since a replay may reach any of its tasks.
 * They are known by hash: a collision only has an innocent tuple delivered alone.
 */
export class Suspects {
  /** Whether the children have been seen to hold tuples for long, as batching ones do. */
  childHolds = false;
  readonly #byHash = new Map<number, Suspect>();

  find(tuple: EngineTuple): Suspect | undefined {
    return this.#byHash.size === 0 ? undefined : this.#byHash.get(hashValue(tuple.values));
  }

  acquit(tuple: EngineTuple): void {
    if (this.#byHash.size > 0) this.#byHash.delete(hashValue(tuple.values));
  }

  /** Only tracked tuples are remembered, since no others come back. */
  implicate(inHand: readonly EngineTuple[], alone: EngineTuple | undefined, now: number): void {
    const aloneHash = alone && hashValue(alone.values);
    for (const hash of new Set(inHand.filter(({ root }) => root).map(({ values }) => hashValue(values)))) {
      const { crashes = 0, soloCrashes = 0 } = this.#byHash.get(hash) ?? {};
      // Deleting first keeps the map in order of last crash.
      this.#byHash.delete(hash);
      const solo = hash === aloneHash ? 1 : 0;
      this.#byHash.set(hash, {
        crashes: crashes + 1,
        soloCrashes: soloCrashes + solo,
        company: inHand.length,
        lastCrashMs: now,
      });
    }
  }

  forgetOld(now: number): void {
    for (const [hash, { lastCrashMs }] of this.#byHash) {
      if (now - lastCrashMs < MEMORY_MS && this.#byHash.size <= MAX_SUSPECTS) return;
      this.#byHash.delete(hash);
    }
  }
}
