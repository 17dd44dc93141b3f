// ZooKeeper's own recipe: candidates queue as ephemeral nodes, and the first in line leads.
import { randomUUID } from "node:crypto";
import { Bell } from "./bell.ts";
import { ensurePath } from "./paths.ts";
import { ignoring, isStoreFault, type Store, StoreError } from "./store.ts";

export const LEADER_LOCK = "/leader-lock";
const RECHECK_MS = 1000;
const SEQUENCE_DIGITS = 10;

export interface Term {
  /** Its commits take effect only while this candidate leads, and otherwise reject with `deposed`. */
  readonly store: Store;
  /** Aborts when the lead is lost or in doubt, as while ZooKeeper is out of reach. Another term may follow. */
  readonly signal: AbortSignal;
}

/**
 * Stands for leader until `signal` aborts, and calls `lead` for each term, which is to return once the term's signal
 * aborts. If it returns sooner, the candidate goes to the back of the line. If it throws, so does this, unless the
 * cause is that the term has ended.
 */
export async function campaign(
  store: Store,
  data: Uint8Array,
  lead: (term: Term) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  // By this we know our node, even if the reply to its creation was lost.
  const mark = `${randomUUID()}-`;
  const ours = (line: readonly string[]) => line.find((name) => name.startsWith(mark));
  const leave = async () => {
    const name = ours(await lineOf(store));
    if (name) await store.commit([{ op: "remove", path: `${LEADER_LOCK}/${name}` }]);
  };
  const round = async () => {
    const line = await lineOf(store);
    const name = ours(line);
    if (name === undefined) {
      await ensurePath(store, LEADER_LOCK);
      await store.enqueue(`${LEADER_LOCK}/${mark}`, data);
    } else if (name === line[0] && (await serve(store, `${LEADER_LOCK}/${name}`, lead, signal))) await leave();
  };
  const bell = new Bell();
  const unwatch = store.watch(LEADER_LOCK, bell.ring);
  try {
    await bell.repeat(() => round().catch(ignoring("unreachable", "deposed", "absent")), RECHECK_MS, signal);
  } finally {
    unwatch();
    await leave().catch(ignoring("unreachable", "absent"));
  }
}

/** What the leader gave to `campaign`. */
export async function leaderData(store: Store): Promise<Uint8Array | undefined> {
  const [first] = await lineOf(store);
  return first === undefined ? undefined : (await store.read(`${LEADER_LOCK}/${first}`))?.data;
}

async function lineOf(store: Store): Promise<string[]> {
  const placeOf = (name: string) => Number(name.slice(-SEQUENCE_DIGITS));
  return (await store.children(LEADER_LOCK)).sort((a, b) => placeOf(a) - placeOf(b));
}

/** Resolves to whether the leader gave the term up of its own accord. */
async function serve(
  store: Store,
  node: string,
  lead: (term: Term) => Promise<void>,
  stopping: AbortSignal,
): Promise<boolean> {
  const term = new AbortController();
  const end = () => term.abort(deposed());
  const unwatch = store.watch(node, () => void store.read(node).then((found) => found ?? end(), end));
  stopping.addEventListener("abort", end);
  try {
    if (!stopping.aborted) await lead({ store: fenced(store, node, term.signal), signal: term.signal });
    return !term.signal.aborted;
  } catch (error) {
    if (term.signal.aborted) return false;
    throw error;
  } finally {
    unwatch();
    stopping.removeEventListener("abort", end);
    end();
  }
}

function fenced(store: Store, node: string, term: AbortSignal): Store {
  return {
    get connected() {
      return store.connected;
    },
    read: (path) => store.read(path),
    children: (path) => store.children(path),
    watch: (path, listener) => store.watch(path, listener),
    close: () => store.close(),
    enqueue: () => Promise.reject(new TypeError("A queued node cannot be fenced.")),
    async commit(steps) {
      if (term.aborted) throw deposed();
      try {
        await store.commit([{ op: "check", path: node }, ...steps]);
      } catch (error) {
        throw isStoreFault(error, "absent") && !(await store.read(node)) ? deposed() : error;
      }
    },
  };
}

function deposed(): StoreError {
  return new StoreError("deposed", "this Nimbus no longer leads.");
}
