import { BoltTask } from "./bolt-task.ts";
import { plural } from "./errors.ts";
import { type Locate, Search } from "./insight/search.ts";
import type { Root, Tree } from "./ledger.ts";
import type { Peers } from "./peers.ts";
import type { SpoutTask } from "./spout-task.ts";
import type { Task } from "./task.ts";

const WARNING_INTERVAL_MS = 10_000;
/** After a search, the next trees wait to expire, so that searching takes a few percent of the time at most. */
const SEARCHED_PER_MS = 1000;

/** Fails one spout task's overdue trees, and says where they are stuck. */
export class Timeouts {
  readonly #spout: SpoutTask;
  readonly #downstream: readonly BoltTask[];
  readonly #peers: Peers | undefined;
  readonly #debugged: boolean;
  readonly #locate: Locate;
  #sweptMs: number;
  #nextExpiryMs = 0;
  #nextWarningMs = 0;
  #unreported = 0;

  constructor(spout: SpoutTask, downstream: readonly Task[], peers: Peers | undefined, now: number) {
    this.#spout = spout;
    this.#peers = peers;
    this.#downstream = downstream.filter((task) => task instanceof BoltTask);
    this.#debugged = [spout, ...downstream].some((task) => task.settings["shamal.debug"]);
    this.#locate = locator(this.#downstream, peers);
    this.#sweptMs = now;
  }

  sweep(now: number): void {
    const { ledger, settings, log } = this.#spout;
    // A bolt that is loading after a restart is not late.
    if (this.#peers?.loading || this.#downstream.some((task) => task.state === "starting"))
      ledger.excuse(now - this.#sweptMs);
    this.#sweptMs = now;
    if (!settings["topology.enable.message.timeouts"] || this.#debugged) return;
    const secs = settings["topology.message.timeout.secs"];
    if (now >= this.#nextExpiryMs) this.#lookInto(ledger.expire(now, secs * 1000), now);
    if (this.#unreported === 0 || now < this.#nextWarningMs) return;
    const count = plural(this.#unreported, "tuple");
    log.warn(`${count} timed out after ${secs} s (topology.message.timeout.secs)${this.#holders()}`);
    this.#unreported = 0;
    this.#nextWarningMs = now + WARNING_INTERVAL_MS;
  }

  #lookInto(expired: readonly Tree[], now: number): void {
    if (expired.length === 0) return;
    this.#unreported += expired.length;
    for (const { span } of expired) if (span) span.isTimeout = true;
    const notes = new Map<Root, ReturnType<SpoutTask["noteFailure"]>>(
      expired.map((tree) => [tree, this.#spout.noteFailure(tree)]),
    );
    const search = new Search((root) => notes.get(root));
    void this.#locate(search).then(() => {
      for (const note of notes.values()) note(search.found.get(note) ?? []);
    });
    this.#nextExpiryMs = now + search.cost / SEARCHED_PER_MS;
  }

  #holders(): string {
    const holders = this.#downstream
      .filter((task) => task.unsettled + task.inbox.size > 0)
      .sort((a, b) => b.unsettled - a.unsettled)
      .slice(0, 5)
      .map((task) => `${task.name} has ${task.unsettled} without a verdict and ${task.inbox.size} queued`)
      .concat(this.#peers?.holdUps().slice(0, 5) ?? []);
    return holders.length === 0 ? "" : `: ${holders.join("; ")}`;
  }
}

export function locator(bolts: readonly BoltTask[], peers: Peers | undefined): Locate {
  return async (search) => {
    for (const bolt of bolts) bolt.submitTo(search);
    await peers?.locate(search);
  };
}
