import { parentOf } from "./paths.ts";
import { refuseOversized, type Step, type Store, type StoredNode, StoreError } from "./store.ts";

interface Entry extends StoredNode {
  readonly owner?: EmbeddedStore | undefined;
}

interface Watch {
  readonly path: string;
  readonly listener: () => void;
  readonly session: EmbeddedStore;
}

/** Stands in for a ZooKeeper ensemble, within one process. It keeps nothing on disk. */
export class EmbeddedZooKeeper {
  nodes = new Map<string, Entry>([["/", { data: new Uint8Array(), version: 0 }]]);
  readonly watches = new Set<Watch>();
  sequence = 0;

  connect(): EmbeddedStore {
    return new EmbeddedStore(this);
  }
}

export class EmbeddedStore implements Store {
  connected = true;
  readonly #server: EmbeddedZooKeeper;

  constructor(server: EmbeddedZooKeeper) {
    this.#server = server;
  }

  async read(path: string): Promise<StoredNode | undefined> {
    const entry = this.#nodes().get(path);
    return entry && { data: entry.data, version: entry.version };
  }

  async children(path: string): Promise<string[]> {
    return childrenIn(this.#nodes(), path).sort();
  }

  async commit(steps: readonly Step[]): Promise<void> {
    refuseOversized(steps);
    const nodes = new Map(this.#nodes());
    const touched = steps.flatMap((step) => this.#take(step, nodes));
    this.#server.nodes = nodes;
    this.#notify(({ path }) => touched.includes(path));
  }

  async enqueue(prefix: string, data: Uint8Array): Promise<string> {
    const path = prefix + String(this.#server.sequence++).padStart(10, "0");
    await this.commit([{ op: "create", path, data, ephemeral: true }]);
    return path;
  }

  watch(path: string, listener: () => void): () => void {
    const watch = { path, listener, session: this };
    this.#server.watches.add(watch);
    this.#notify((each) => each === watch);
    return () => void this.#server.watches.delete(watch);
  }

  async close(): Promise<void> {
    for (const watch of this.#server.watches) if (watch.session === this) this.#server.watches.delete(watch);
    this.expire();
    this.connected = false;
  }

  /** As when the link fails, or returns. The session lives on. */
  setConnected(connected: boolean): void {
    this.connected = connected;
    this.#notify(({ session }) => session === this);
  }

  /** As when the ensemble gives the session up. The client goes on with a new one. */
  expire(): void {
    const owned = [...this.#server.nodes].filter(([, { owner }]) => owner === this).map(([path]) => path);
    for (const path of owned) this.#server.nodes.delete(path);
    this.#notify(({ path }) => owned.some((each) => path === each || path === parentOf(each)));
  }

  #nodes(): Map<string, Entry> {
    if (!this.connected) throw new StoreError("unreachable", "ZooKeeper is out of reach.");
    return this.#server.nodes;
  }

  /** Gives the paths whose watchers are to hear of it. */
  #take(step: Step, nodes: Map<string, Entry>): string[] {
    const { path } = step;
    const entry = nodes.get(path);
    if (step.op === "create") {
      if (entry) throw new StoreError("exists", `${path} exists already.`);
      if (!nodes.has(parentOf(path))) throw new StoreError("absent", `${parentOf(path)} does not exist.`);
      nodes.set(path, { data: step.data ?? new Uint8Array(), version: 0, owner: step.ephemeral ? this : undefined });
      return [path, parentOf(path)];
    }
    if (!entry) throw new StoreError("absent", `${path} does not exist.`);
    if ((step.version ?? entry.version) !== entry.version) throw new StoreError("changed", `${path} has changed.`);
    if (step.op === "set") {
      nodes.set(path, { ...entry, data: step.data, version: entry.version + 1 });
      return [path];
    }
    if (step.op === "check") return [];
    if (childrenIn(nodes, path).length > 0) throw new StoreError("not-empty", `${path} has children.`);
    nodes.delete(path);
    return [path, parentOf(path)];
  }

  #notify(concerns: (watch: Watch) => boolean): void {
    const { watches } = this.#server;
    for (const watch of watches) if (concerns(watch)) queueMicrotask(() => watches.has(watch) && watch.listener());
  }
}

function childrenIn(nodes: ReadonlyMap<string, Entry>, parent: string): string[] {
  return [...nodes.keys()]
    .filter((path) => path !== "/" && parentOf(path) === parent)
    .map((path) => path.slice(path.lastIndexOf("/") + 1));
}
