import { Bell } from "../store/bell.ts";
import { ensurePath, removeTree, stepToWrite } from "../store/paths.ts";
import { ignoring, isStoreFault, type Step, type Store } from "../store/store.ts";
import { decodeRecord, encodeRecord } from "./codec.ts";

const RECHECK_MS = 5000;

/** Records of one kind, each a child of one node. A key is any text. */
export class Table<T> {
  readonly #store: Store;
  readonly #path: string;

  constructor(store: Store, path: string) {
    this.#store = store;
    this.#path = path;
  }

  /** The table that is below `key`. */
  below<U>(key: string): Table<U> {
    return new Table(this.#store, this.#pathOf(key));
  }

  async keys(): Promise<string[]> {
    return (await this.#store.children(this.#path)).map(decodeURIComponent);
  }

  async get(key: string): Promise<T | undefined> {
    const node = await this.#store.read(this.#pathOf(key));
    return node && decodeRecord(node.data, this.#pathOf(key));
  }

  async all(): Promise<Map<string, T>> {
    const entries = await Promise.all((await this.keys()).map(async (key) => [key, await this.get(key)] as const));
    return new Map(entries.flatMap(([key, record]) => (record === undefined ? [] : [[key, record]])));
  }

  async put(key: string, record: T): Promise<void> {
    await this.update(key, () => record);
  }

  /** For `ClusterState.commit`, which writes several records at once. */
  stepToPut(key: string, record: T): Promise<Step> {
    return stepToWrite(this.#store, this.#pathOf(key), encodeRecord(record));
  }

  stepToRemove(key: string): Step {
    return { op: "remove", path: this.#pathOf(key) };
  }

  /** Starts again if another writer came between. When `change` gives undefined, nothing is written. */
  async update(key: string, change: (record: T | undefined) => T | undefined): Promise<void> {
    const path = this.#pathOf(key);
    const node = await this.#store.read(path);
    const record = change(node && decodeRecord<T>(node.data, path));
    if (record === undefined) return;
    const data = encodeRecord(record);
    if (!node) await ensurePath(this.#store, this.#path);
    try {
      await this.#store.commit([
        node ? { op: "set", path, data, version: node.version } : { op: "create", path, data },
      ]);
    } catch (error) {
      if (!isStoreFault(error, "changed", "exists", "absent")) throw error;
      await this.update(key, change);
    }
  }

  /** With everything below it. */
  remove(key: string): Promise<void> {
    return removeTree(this.#store, this.#pathOf(key));
  }

  /** Calls `listener` soon, and whenever a record may have come, changed or gone. The result ends the watch. */
  watch(listener: () => void): () => void {
    const watches = new Map<string, () => void>();
    let ended = false;
    const follow = (keys: readonly string[]) => {
      const wanted = new Set(ended ? [] : keys);
      for (const [key, unwatch] of watches) if (!wanted.has(key) && watches.delete(key)) unwatch();
      for (const key of wanted) if (!watches.has(key)) watches.set(key, this.#store.watch(this.#pathOf(key), listener));
    };
    const unwatch = this.#store.watch(this.#path, () => {
      // After a failure, the store calls again when its link returns.
      this.keys().then(follow, () => {});
      listener();
    });
    return () => {
      ended = true;
      unwatch();
      follow([]);
    };
  }

  /** Keeps an ephemeral record in place, from session to session, until `signal` aborts. It goes with the last one. */
  async announce(key: string, record: T, signal: AbortSignal): Promise<void> {
    const path = this.#pathOf(key);
    let claimed = false;
    const round = async () => {
      const present = await this.#store.read(path);
      if (present && claimed) return;
      await ensurePath(this.#store, this.#path);
      const create: Step = { op: "create", path, data: encodeRecord(record), ephemeral: true };
      // One left by an earlier process is swapped in a single step, so that nobody sees a gap.
      await this.#store.commit(present ? [{ op: "remove", path }, create] : [create]);
      claimed = true;
    };
    const bell = new Bell();
    const unwatch = this.#store.watch(path, bell.ring);
    try {
      await bell.repeat(() => round().catch(ignoring("unreachable", "absent", "exists")), RECHECK_MS, signal);
    } finally {
      unwatch();
    }
  }

  #pathOf(key: string): string {
    // ZooKeeper refuses `.` and `..` as names.
    return `${this.#path}/${encodeURIComponent(key).replace(/^\./, "%2E")}`;
  }
}
