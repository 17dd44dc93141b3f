import type { Machine } from "../../placement/pins.ts";
import type { Topology } from "./snapshot.ts";

/** Time for a supervisor whose session has just expired to begin another. */
const GRACE_MS = 1000;

/**
 * Decides, during one term, how long a supervisor that has left ZooKeeper keeps its seats. That is brief, since a
 * session outlives its process: ZooKeeper has already given it a timeout in which to restart.
 */
export class Attendance {
  /** A term may follow an outage, after which every supervisor needs time to come back. */
  readonly #settledMs: number;
  readonly #deadlines = new Map<string, number>();

  constructor(sessionTimeoutMs: number) {
    this.#settledMs = performance.now() + sessionTimeoutMs;
  }

  /** The ids of the supervisors that have seats, are not among `present`, and may yet return. */
  away(topologies: readonly Topology[], present: readonly Machine[]): Set<string> {
    const absent = new Set(
      topologies.flatMap(({ assignment }) => assignment?.seats.flatMap(({ supervisor }) => supervisor ?? []) ?? []),
    );
    for (const { id } of present) absent.delete(id);
    for (const id of this.#deadlines.keys()) if (!absent.has(id)) this.#deadlines.delete(id);
    for (const id of absent) {
      if (!this.#deadlines.has(id)) this.#deadlines.set(id, Math.max(this.#settledMs, performance.now() + GRACE_MS));
    }
    return new Set([...this.#deadlines].flatMap(([id, deadline]) => (performance.now() < deadline ? [id] : [])));
  }
}
