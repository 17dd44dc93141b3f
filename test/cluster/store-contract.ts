// What Nimbus and supervisors rely on. It runs on the stand-in here, and on real ZooKeeper in the faults area.
import { randomBytes } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { ClusterState } from "../../src/cluster/state/cluster-state.ts";
import { Table } from "../../src/cluster/state/table.ts";
import { ensurePath, removeTree } from "../../src/cluster/store/paths.ts";
import { MAX_COMMIT_BYTES, type Store } from "../../src/cluster/store/store.ts";

export interface Client {
  readonly store: Store;
  /** Silences its link. The session expires some time later, unless the link is mended first. */
  cut(): void;
  /** For a store in which no time passes. */
  expire?(): void;
  mend(): void;
}

export const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 10 });
const bytes = (text) => new TextEncoder().encode(text);
const textAt = async (store, path) => new TextDecoder().decode((await store.read(path)).data);
const refusal = (promise, code) => expect(promise).rejects.toMatchObject({ name: "StoreError", code });

function background(job) {
  const stop = new AbortController();
  const done = job(stop.signal);
  const end = () => {
    stop.abort();
    return done;
  };
  onTestFinished(end);
  return end;
}

function candidate({ store }, host) {
  const terms = [];
  const lead = (state, signal) => {
    terms.push({ state, signal });
    return new Promise((resolve) => signal.addEventListener("abort", resolve));
  };
  const end = background((signal) => new ClusterState(store).campaign({ host, port: 1, startedMs: 0 }, lead, signal));
  return { terms, end };
}

/** Each call of `fresh` gives a way to connect clients to an empty tree. */
export function storeContract(fresh: () => () => Promise<Client>) {
  const pair = () => {
    const connect = fresh();
    return Promise.all([connect(), connect()]);
  };

  test("nodes are made, read, listed, changed and removed", async () => {
    const { store } = await fresh()();
    expect([await store.read("/a"), await store.children("/a")]).toEqual([undefined, []]);
    await ensurePath(store, "/a/z");
    await store.commit([{ op: "create", path: "/a/b", data: bytes("é") }]);
    expect([await store.children("/a"), await textAt(store, "/a/b"), await textAt(store, "/a")]).toEqual([
      ["b", "z"],
      "é",
      "",
    ]);
    await store.commit([{ op: "set", path: "/a/b", data: bytes("2"), version: 0 }]);
    expect((await store.read("/a/b")).version).toBe(1);
    await removeTree(store, "/a");
    expect(await store.children("/")).toEqual([]);
  });

  test.each([
    ["exists", { op: "create", path: "/a" }],
    ["absent", { op: "create", path: "/x/y" }],
    ["absent", { op: "check", path: "/x" }],
    ["absent", { op: "remove", path: "/x" }],
    ["not-empty", { op: "remove", path: "/a" }],
    ["changed", { op: "set", path: "/a/b", data: new Uint8Array(), version: 0 }],
    ["changed", { op: "check", path: "/a/b", version: 0 }],
    ["changed", { op: "remove", path: "/a/b", version: 0 }],
  ])("a commit takes no step if one is refused as %s (%#)", async (code, step) => {
    const { store } = await fresh()();
    await ensurePath(store, "/a/b");
    await store.commit([{ op: "set", path: "/a/b", data: bytes("1") }]);
    await refusal(store.commit([{ op: "create", path: "/first" }, step]), code);
    expect(await store.children("/")).toEqual(["a"]);
  });

  test("the largest commit is kept, and a larger one is refused without harm to the link", async () => {
    const { store } = await fresh()();
    await refusal(store.commit([{ op: "create", path: "/a", data: randomBytes(2 ** 20) }]), "too-large");
    const data = randomBytes(MAX_COMMIT_BYTES - 200);
    await store.commit([{ op: "create", path: "/a", data }]);
    expect(data.equals((await store.read("/a")).data)).toBe(true);
  });

  test("a table takes any key, and concurrent updates all count", async () => {
    const tables = (await pair()).map(({ store }) => new Table(store, "/t"));
    const keys = [".", "..", "a/b", "naïve 😀", "100%"];
    await Promise.all(keys.flatMap((key) => [...tables, ...tables].map((each) => each.update(key, (n = 0) => n + 1))));
    expect(await tables[0].all()).toEqual(new Map(keys.map((key) => [key, 4])));
  });

  test("a watch follows a table's records, also across an outage", async () => {
    const [reader, writer] = await pair();
    const [read, written] = [reader, writer].map(({ store }) => new Table(store, "/t"));
    let seen: unknown;
    const look = async () => {
      seen = await read.all().then(Object.fromEntries, ({ code }) => code);
    };
    onTestFinished(read.watch(look));
    const sees = (expected) => until(() => expect(seen).toEqual(expected));
    await sees({});
    for (const value of [1, 2, 3]) {
      await written.put("a", value);
      await sees({ a: value });
    }
    reader.cut();
    await sees("unreachable");
    await written.put("b", 1);
    reader.mend();
    await sees({ a: 3, b: 1 });
    await written.put("b", 2);
    await sees({ a: 3, b: 2 });
    await written.remove("a");
    await sees({ b: 2 });
  });

  test("an announcement goes with its session, and returns with the next", async () => {
    const [owner, other] = await pair();
    const shown = (keys) => until(async () => expect(await other.store.children("/t")).toEqual(keys));
    const end = background((signal) => new Table(owner.store, "/t").announce("a", 1, signal));
    await shown(["a"]);
    owner.cut();
    owner.expire?.();
    await shown([]);
    owner.mend();
    await shown(["a"]);
    await end();
    await owner.store.close();
    await shown([]);
  });

  test("a restarted process takes its announcement over, and keeps it when the old session ends", async () => {
    const [old, fresh] = await pair();
    const table = new Table(fresh.store, "/t");
    const end = background((signal) => new Table(old.store, "/t").announce("a", "old", signal));
    await until(async () => expect(await table.get("a")).toBe("old"));
    await end();
    const endNew = background((signal) => table.announce("a", "new", signal));
    await until(async () => expect(await table.get("a")).toBe("new"));
    await endNew();
    await old.store.close();
    expect(await table.get("a")).toBe("new");
  });

  test("one candidate leads at a time, and a deposed one can write nothing", async () => {
    const [a, b] = await pair();
    const first = candidate(a, "a");
    await until(() => expect(first.terms).toHaveLength(1));
    const second = candidate(b, "b");
    await until(async () => expect(await b.store.children("/leader-lock")).toHaveLength(2));
    await first.terms[0].state.storms.put("x", "by a");
    expect(second.terms).toEqual([]);

    a.cut();
    a.expire?.();
    await until(() => expect(second.terms).toHaveLength(1));
    a.mend();
    await until(async () => expect(await a.store.children("/leader-lock")).toHaveLength(2));
    expect(first.terms.map(({ signal }) => signal.aborted)).toEqual([true]);
    await refusal(first.terms[0].state.storms.put("x", "late"), "deposed");
    expect(await new ClusterState(a.store).leader()).toMatchObject({ host: "b" });

    await second.end();
    await until(() => expect(first.terms).toHaveLength(2));
    expect(await first.terms[1].state.storms.get("x")).toBe("by a");
  });

  test("the server itself refuses a leader that has not yet heard of its fall", async () => {
    const [a, b] = await pair();
    const { read, children, commit, enqueue } = a.store;
    const calls = Object.entries({ read, children, commit, enqueue }).map(([name, call]) => [name, call.bind(a.store)]);
    const { terms } = candidate({ store: { ...Object.fromEntries(calls), watch: () => () => {} } }, "a");
    await until(() => expect(terms).toHaveLength(1));
    await removeTree(b.store, "/leader-lock");
    await refusal(terms[0].state.store.commit([{ op: "create", path: "/late" }]), "deposed");
    expect([terms[0].signal.aborted, await b.store.read("/late")]).toEqual([false, undefined]);
  });
}
