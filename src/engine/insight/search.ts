import { Checksum } from "../checksum.ts";
import type { Root } from "../ledger.ts";
import { describeTuple } from "../observer.ts";
import type { EngineTuple } from "../tuple.ts";
import type { Blame, Role } from "./findings.ts";

const MAX_BLAMES = 5;
/** Showing a tuple costs as much as encoding it. */
const MAX_SHOWN_BYTES = 2 ** 20;
/** Whoever has taken a tuple is more to blame than whoever has yet to. */
const ORDER: readonly Role[] = ["held", "unsaved", "queued", "unsent", "sent"];

/** One look through a worker's tuples, for those that keep certain trees open. */
export class Search<Key> {
  /** How many tuples it has looked at. */
  cost = 0;
  readonly #keyOf: (root: Root) => Key | undefined;
  readonly #found = new Map<Key, Blame[]>();
  /** Many tuples may be in one joint tree, which stands for many others. */
  readonly #joint = new Map<Checksum, readonly Key[]>();
  #shownBytes = 0;

  /** `keyOf` names a tree that is sought. */
  constructor(keyOf: (root: Root) => Key | undefined) {
    this.#keyOf = keyOf;
  }

  /** The sought trees that a tuple is in. */
  keysOf(tuple: EngineTuple): readonly Key[] {
    this.cost++;
    const { root, next } = tuple;
    if (root === undefined) return NO_KEYS;
    return next === undefined ? this.#keysAt(root) : tuple.roots().flatMap((each) => this.#keysAt(each));
  }

  /** For the tuples that `task` has in one way. */
  visitor(task: number, role: Role): (tuple: EngineTuple) => void {
    const seen = new Set<readonly Key[]>();
    return (tuple) => {
      const keys = this.keysOf(tuple);
      if (keys.length === 0 || (keys.length > 1 && seen.size === seen.add(keys).size)) return;
      const isShown = this.#shownBytes < MAX_SHOWN_BYTES;
      this.#shownBytes += tuple.bytes + 1000;
      const blame = { task, role, tuple: isShown ? describeTuple(tuple) : undefined };
      for (const key of keys) this.add(key, blame);
    };
  }

  add(key: Key, blame: Blame): void {
    const blames = this.#found.get(key) ?? [];
    if (blames.some(({ task, role }) => task === blame.task && role === blame.role)) return;
    blames.push(blame);
    blames.sort((a, b) => ORDER.indexOf(a.role) - ORDER.indexOf(b.role));
    this.#found.set(key, blames.slice(0, MAX_BLAMES));
  }

  get found(): ReadonlyMap<Key, readonly Blame[]> {
    return this.#found;
  }

  #keysAt(root: Root): readonly Key[] {
    const key = this.#keyOf(root);
    if (key !== undefined) return [key];
    if (!(root instanceof Checksum) || root.above === undefined) return NO_KEYS;
    const keys = this.#joint.get(root) ?? this.keysOf(root.above);
    this.#joint.set(root, keys);
    return keys;
  }
}

const NO_KEYS: readonly never[] = [];

/** Looks here at once, and resolves when other workers have answered or been given up on. */
export type Locate = <Key>(search: Search<Key>) => Promise<void>;
