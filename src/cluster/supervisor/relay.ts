import type { Beat, TaskFault } from "../../worker/orders.ts";
import { type ClusterState, SYSTEM_COMPONENT } from "../state/cluster-state.ts";
import type { ErrorRecord, Preparation } from "../state/records.ts";
import type { Table } from "../state/table.ts";
import { ignoring } from "../store/store.ts";

/** For each component, as in Storm. */
const KEPT_ERRORS = 10;
const MAX_MESSAGE_LENGTH = 16_000;

export interface News {
  readonly beats: readonly { readonly topologyId: string; readonly port: number; readonly beat: Beat }[];
  readonly preparations: ReadonlyMap<string, Readonly<Record<string, Preparation>>>;
  /** What is not among them has been killed, and nothing more is written about it. */
  readonly topologyIds: ReadonlySet<string>;
}

interface Posting {
  readonly text: string;
  write(): Promise<void>;
  remove(): Promise<void>;
}

/** Copies to ZooKeeper what has changed on this machine. What cannot be sent now goes with a later round. */
export class Relay {
  readonly #state: ClusterState;
  readonly #supervisor: string;
  readonly #host: string;
  readonly #posted = new Map<string, Posting>();
  /** By topology, and then by component. */
  readonly #errors = new Map<string, Map<string, { records: ErrorRecord[]; sent?: ErrorRecord[] }>>();

  constructor(state: ClusterState, supervisor: string, host: string) {
    this.#state = state;
    this.#supervisor = supervisor;
    this.#host = host;
  }

  /** A fault may be noted more than once. */
  note(topologyId: string, port: number, faults: readonly TaskFault[]): void {
    const components = this.#errors.get(topologyId) ?? new Map();
    this.#errors.set(topologyId, components);
    for (const fault of faults) {
      const key = fault.component ?? SYSTEM_COMPONENT;
      const entry = components.get(key) ?? { records: [] };
      const record = { ...fault, message: shorten(fault.message), host: this.#host, port };
      const records = latest(entry.records, [record]);
      if (records.includes(record)) entry.records = records;
      components.set(key, entry);
    }
  }

  async send(news: News): Promise<void> {
    // Errors go first, so that whoever sees a failed beat or report finds them.
    await this.#sendErrors(news.topologyIds);
    const postings = this.#postingsOf(news);
    const writes = [...postings].map(async ([key, posting]) => {
      if (posting.text !== this.#posted.get(key)?.text) await posting.write().catch(ignoring("too-large"));
      this.#posted.set(key, posting);
    });
    const removals = [...this.#posted].map(async ([key, posting]) => {
      if (postings.has(key)) return;
      await posting.remove();
      this.#posted.delete(key);
    });
    await Promise.all([...writes, ...removals]);
  }

  async #sendErrors(topologyIds: ReadonlySet<string>): Promise<void> {
    for (const [topologyId, components] of this.#errors) {
      if (!topologyIds.has(topologyId) && this.#errors.delete(topologyId)) continue;
      for (const [component, entry] of components) {
        const { records, sent } = entry;
        if (records === sent) continue;
        await this.#state.errors(topologyId).update(component, (stored = []) => latest(stored, records));
        entry.sent = records;
      }
    }
  }

  #postingsOf({ beats, preparations, topologyIds }: News): Map<string, Posting> {
    const [supervisor, host] = [this.#supervisor, this.#host];
    const postings = new Map<string, Posting>();
    const post = <T>(topologyId: string, table: Table<T>, key: string, record: T) => {
      const posting = {
        text: JSON.stringify(record),
        write: () => table.put(key, record),
        remove: () => table.remove(key),
      };
      if (topologyIds.has(topologyId)) postings.set(`${key} ${topologyId}`, posting);
    };
    for (const { topologyId, port, beat } of beats) {
      const { errors: _, ...figures } = beat;
      post(topologyId, this.#state.workerbeats(topologyId), `${supervisor}-${port}`, { ...figures, supervisor, host });
    }
    for (const [topologyId, all] of preparations) {
      const entries = Object.entries(all).map(([id, each]) => [
        id,
        each.state === "failed" ? { ...each, error: shorten(each.error) } : each,
      ]);
      post(topologyId, this.#state.preparations(topologyId), supervisor, {
        host,
        releases: Object.fromEntries(entries),
      });
    }
    return postings;
  }
}

/** Of two records that are alike, the one in `earlier` is kept. */
function latest(earlier: readonly ErrorRecord[], later: readonly ErrorRecord[]): ErrorRecord[] {
  const keyOf = ({ timeMs, host, port, task, message }: ErrorRecord) => [timeMs, host, port, task, message].join();
  const known = new Set(earlier.map(keyOf));
  const added = later.filter((record) => !known.has(keyOf(record)));
  return [...earlier, ...added].sort((a, b) => a.timeMs - b.timeMs).slice(-KEPT_ERRORS);
}

/** Keeps both ends, since a traceback's point may be at either. */
function shorten(message: string): string {
  const half = MAX_MESSAGE_LENGTH / 2;
  return message.length <= MAX_MESSAGE_LENGTH ? message : `${message.slice(0, half)}\n…\n${message.slice(-half)}`;
}
