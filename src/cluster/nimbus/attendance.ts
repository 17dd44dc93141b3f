import type { Machine } from "../../placement/pins.ts";
import type { ClusterState } from "../state/cluster-state.ts";
import type { Topology } from "./snapshot.ts";

/** Time for a supervisor whose session has just expired to begin another. */
const LEAST_GRACE_MS = 1000;

/**
 * Decides, during one term, how long a supervisor that has left ZooKeeper keeps its seats: a session timeout from its
 * last sign of life. For one that died, ZooKeeper has already waited that long; for one that was stopped, it has not.
 */
export class Attendance {
  readonly #state: ClusterState;
  readonly #timeoutMs: number;
  /** A term may follow an outage, after which every supervisor needs time to come back. */
  readonly #settledMs: number;
  readonly #deadlines = new Map<string, number>();

  constructor(state: ClusterState, sessionTimeoutMs: number) {
    this.#state = state;
    this.#timeoutMs = sessionTimeoutMs;
    this.#settledMs = performance.now() + sessionTimeoutMs;
  }

  /** The ids of the supervisors that have seats, are not among `present`, and may yet return. */
  async away(topologies: readonly Topology[], present: readonly Machine[]): Promise<Set<string>> {
    const absent = new Set(
      topologies.flatMap(({ assignment }) => assignment?.seats.flatMap(({ supervisor }) => supervisor ?? []) ?? []),
    );
    for (const { id } of present) absent.delete(id);
    for (const id of this.#deadlines.keys()) if (!absent.has(id)) this.#deadlines.delete(id);
    for (const id of absent) {
      if (this.#deadlines.has(id)) continue;
      const graceMs = Math.max(LEAST_GRACE_MS, this.#timeoutMs - (await this.#silenceMs(id, topologies)));
      this.#deadlines.set(id, Math.max(this.#settledMs, performance.now() + graceMs));
    }
    return new Set([...this.#deadlines].flatMap(([id, deadline]) => (performance.now() < deadline ? [id] : [])));
  }

  /** By that machine's clock. If the clock is wrong, seats move up to one timeout early or late. */
  async #silenceMs(supervisor: string, topologies: readonly Topology[]): Promise<number> {
    const reads = topologies.flatMap(({ id, assignment }) =>
      (assignment?.seats ?? [])
        .filter((seat) => seat.supervisor === supervisor)
        .map(({ address }) => this.#state.workerbeats(id).get(`${supervisor}-${address?.port}`)),
    );
    const times = (await Promise.all(reads)).map((beat) => beat?.timeMs ?? 0);
    return Math.max(0, Date.now() - Math.max(...times));
  }
}
