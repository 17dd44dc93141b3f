import type { ClusterState } from "../state/cluster-state.ts";
import { Bell } from "../store/bell.ts";
import { ignoring } from "../store/store.ts";
import { Reconciler, type TermParts } from "./reconciler.ts";

const ROUND_MS = 500;
const SWEEP_MS = 30_000;

/** One term as leader. Commands and rounds of reconciling take turns, so that neither undoes the other's write. */
export class Leader {
  readonly #state: ClusterState;
  readonly #bell = new Bell();
  readonly #reconciler: Reconciler;
  #lastTurn: Promise<unknown> = Promise.resolve();

  /** Writes through `state` are fenced. */
  constructor(state: ClusterState, parts: TermParts) {
    this.#state = state;
    this.#reconciler = new Reconciler(state, parts, this.#bell.ring);
  }

  async run(term: AbortSignal): Promise<void> {
    const unwatch = this.#state.supervisors.watch(this.#bell.ring);
    let sweepAtMs = 0;
    const round = async () => {
      await this.#reconciler.round();
      if (performance.now() < sweepAtMs) return;
      await this.#state.sweep();
      sweepAtMs = performance.now() + SWEEP_MS;
    };
    try {
      await this.#bell.repeat(() => this.#inTurn(round).catch(ignoring("unreachable", "deposed")), ROUND_MS, term);
    } finally {
      unwatch();
      await this.#lastTurn;
      this.#reconciler.close();
    }
  }

  /** A round follows at once, so that the caller's next question sees the consequences. */
  command(write: (state: ClusterState) => Promise<void>): Promise<void> {
    return this.#inTurn(async () => {
      await write(this.#state);
      await this.#reconciler.round().catch(ignoring("unreachable", "deposed"));
    });
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const turn = this.#lastTurn.then(work);
    this.#lastTurn = turn.catch(() => {});
    return turn;
  }
}
