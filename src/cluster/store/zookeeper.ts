import { Buffer } from "node:buffer";
import zookeeper, { type ACL, type Event, type Stat, type Transaction } from "node-zookeeper-client";
import type { LogSink } from "../../engine/log.ts";
import type { ZooKeeperConfig } from "../daemon-config.ts";
import {
  ignoring,
  isStoreFault,
  refuseOversized,
  type Step,
  type Store,
  type StoredNode,
  StoreError,
} from "./store.ts";
import { unreachable, type ZooKeeperLink } from "./zookeeper-link.ts";
import { keepSession } from "./zookeeper-session.ts";

const { CreateMode } = zookeeper;
const ACLS = zookeeper.ACL as unknown as Record<"CREATOR_ALL_ACL" | "OPEN_ACL_UNSAFE", ACL[]>;
const ANY_VERSION = -1;

/** It connects in the background. If the root is not ours to use, every call rejects with `forbidden`. */
export class ZooKeeperStore implements Store {
  readonly #config: ZooKeeperConfig;
  readonly #acl: ACL[];
  /** By full path. */
  readonly #watches = new Map<string, Set<() => void>>();
  readonly #stop = new AbortController();
  #link: ZooKeeperLink | undefined;
  #refusal: StoreError | undefined;

  constructor(config: ZooKeeperConfig, log: LogSink) {
    this.#config = config;
    this.#acl = config.digest === undefined ? ACLS.OPEN_ACL_UNSAFE : ACLS.CREATOR_ALL_ACL;
    void keepSession(config, log, (link) => this.#use(link), this.#stop.signal);
  }

  get connected(): boolean {
    return this.#link?.isUp === true;
  }

  async read(path: string): Promise<StoredNode | undefined> {
    const link = this.#current();
    const found = await link
      .call<[Buffer | undefined, Stat]>(path, (done) => link.client.getData(this.#full(path), done))
      .catch(ignoring("absent"));
    return found && { data: found[0] ?? Buffer.alloc(0), version: found[1].version };
  }

  async children(path: string): Promise<string[]> {
    const link = this.#current();
    const found = await link
      .call<[string[]]>(path, (done) => link.client.getChildren(this.#full(path), done))
      .catch(ignoring("absent"));
    return found?.[0].sort() ?? [];
  }

  async commit(steps: readonly Step[]): Promise<void> {
    refuseOversized(steps);
    const link = this.#current();
    const transaction = link.client.transaction();
    for (const step of steps) this.#add(step, transaction);
    await link.call(steps.map(({ path }) => path).join(" or "), (done) => transaction.commit(done));
  }

  async enqueue(prefix: string, data: Uint8Array): Promise<string> {
    const link = this.#current();
    const [path] = await link.call<[string]>(prefix, (done) =>
      link.client.create(this.#full(prefix), Buffer.from(data), this.#acl, CreateMode.EPHEMERAL_SEQUENTIAL, done),
    );
    return path.slice(this.#config.root.length);
  }

  watch(path: string, listener: () => void): () => void {
    const full = this.#full(path);
    const own = () => listener();
    const listeners = this.#watches.get(full) ?? new Set();
    this.#watches.set(full, listeners.add(own));
    void this.#arm(full);
    return () => {
      if (listeners.delete(own) && listeners.size === 0) this.#watches.delete(full);
    };
  }

  async close(): Promise<void> {
    const link = this.#link;
    this.#watches.clear();
    this.#link = undefined;
    if (link?.isUp) {
      link.client.close();
      await link.ended;
    }
    this.detach();
  }

  /** Disconnects, and leaves the ephemeral nodes until the session expires, as a crash would. */
  detach(): void {
    this.#watches.clear();
    this.#stop.abort();
  }

  async #use(link: ZooKeeperLink): Promise<void> {
    try {
      await this.#claimRoot(link);
      this.#link = link;
    } catch (error) {
      if (isStoreFault(error, "forbidden")) {
        this.#refusal = error;
        this.#stop.abort();
      }
      link.drop();
    }
    this.#armAll();
    await link.ended;
    this.#armAll();
  }

  async #claimRoot(link: ZooKeeperLink): Promise<void> {
    const { root, digest } = this.#config;
    const { client } = link;
    const [exists] = await link.call<[Stat | null]>(root, (done) => client.exists(root, done));
    if (!exists) await link.call(root, (done) => client.mkdirp(root, this.#acl, done));
    await link.call(root, (done) => client.getChildren(root, done));
    const [acl] = await link.call<[ACL[]]>(root, (done) => client.getACL(root, done));
    if (digest === undefined || !acl.some(({ id }) => id.scheme === "world")) return;
    throw new StoreError(
      "forbidden",
      `${root} in ZooKeeper was made without credentials, so anybody may write to it. Remove it, or choose another storm.zookeeper.root.`,
    );
  }

  #armAll(): void {
    for (const path of this.#watches.keys()) void this.#arm(path);
  }

  /** ZooKeeper's watches fire once. Listeners are called after the next is set, so that they miss nothing. */
  async #arm(path: string): Promise<void> {
    const link = this.#link;
    if (!this.#watches.has(path)) return;
    // What is wrong, a listener learns from its own read.
    await Promise.allSettled([
      link?.call(path, (done) => link.client.exists(path, this.#onEvent, done)),
      link?.call(path, (done) => link.client.getChildren(path, this.#onEvent, done)),
    ]);
    for (const listener of this.#watches.get(path) ?? []) listener();
  }

  readonly #onEvent = ({ path }: Event): void => void this.#arm(path);

  #add(step: Step, transaction: Transaction): void {
    const path = this.#full(step.path);
    if (step.op === "create") {
      const mode = step.ephemeral ? CreateMode.EPHEMERAL : CreateMode.PERSISTENT;
      transaction.create(path, Buffer.from(step.data ?? []), this.#acl, mode);
      return;
    }
    if (step.op === "set") transaction.setData(path, Buffer.from(step.data));
    else transaction[step.op](path);
    // Given as an argument, version 0 would be taken for "any".
    const { ops } = transaction as unknown as { ops: object[] };
    Object.assign(ops.at(-1) as object, { version: step.version ?? ANY_VERSION });
  }

  #current(): ZooKeeperLink {
    if (this.#link?.isUp) return this.#link;
    throw this.#refusal ?? unreachable();
  }

  #full(path: string): string {
    return path === "/" ? this.#config.root : this.#config.root + path;
  }
}
