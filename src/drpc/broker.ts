import { Buffer } from "node:buffer";
import type { Clock } from "../engine/clock.ts";
import { plural } from "../engine/errors.ts";
import { describe } from "../topology/describe.ts";
import type { Settings } from "../topology/settings.ts";
import { suggest } from "../topology/suggest.ts";
import { type Call, Desk, type Taker } from "./desk.ts";
import { DrpcError } from "./error.ts";

/** How long a function stays known after its last worker is lost: enough for a supervisor to start another. */
export const COMEBACK_MS = 30_000;

export type Limits = Pick<Settings, "drpc.request.timeout.secs" | "drpc.queue.size" | "drpc.max_buffer_size">;

const WHERE_IT_WAS: Readonly<Record<Call["stage"], string>> = {
  queued: "No spout took the request: the topology is busy, inactive or restarting.",
  held: "The topology was still working on the request.",
  released: "The topology acked the request, and no answer reached the result bolt.",
};

/** Matches callers with the tasks that serve their functions. It does no I/O. */
export class Broker {
  readonly limits: Limits;
  readonly #clock: Clock;
  readonly #standing: ReadonlySet<string>;
  readonly #desks = new Map<string, Desk>();
  readonly #calls = new Map<string, Call>();
  /** Keeps a late answer to an earlier server on this port from reaching the wrong caller. */
  readonly #idPrefix = crypto.randomUUID().slice(0, 8);
  #callCount = 0;
  #isClosed = false;

  /** A `standing` function is known even while no task offers it. */
  constructor(clock: Clock, limits: Limits, standing: readonly string[] = []) {
    this.#clock = clock;
    this.limits = limits;
    this.#standing = new Set(standing);
    for (const name of standing) this.#desks.set(name, new Desk(name));
  }

  /** Rejects with a `DrpcError`. `onLeave` is given what to call if the caller goes away. */
  execute(name: string, args: string, onLeave?: (leave: () => void) => void): Promise<string> {
    return new Promise((resolve, reject) => {
      const desk = this.#admit(name, args);
      const id = `${this.#idPrefix}-${++this.#callCount}`;
      const secs = this.limits["drpc.request.timeout.secs"];
      const cancelTimeout = this.#clock.after(secs * 1000, () => {
        const what = `${describe(name)} gave no answer in ${plural(secs, "second")} (drpc.request.timeout.secs).`;
        call.end(new DrpcError("SERVER_TIMEOUT", `${what} ${WHERE_IT_WAS[call.stage]}`));
      });
      const end: Call["end"] = (outcome) => {
        cancelTimeout();
        this.#calls.delete(id);
        desk.queue.delete(call);
        if (typeof outcome === "string") resolve(outcome);
        else reject(outcome);
      };
      const call: Call = { id, args, desk, stage: "queued", end };
      onLeave?.(() => this.fail(id, "its caller has gone"));
      this.#calls.set(id, call);
      desk.queue.add(call);
      desk.dispatch();
    });
  }

  answer(id: string, result: string): void {
    this.#calls.get(id)?.end(result);
  }

  fail(id: string, reason: string): void {
    const call = this.#calls.get(id);
    call?.end(new DrpcError("FAILED_REQUEST", `the request to ${describe(call.desk.name)} failed: ${reason}.`));
  }

  enrol(name: string, push: Taker["push"]): Taker {
    const desk = this.#desks.get(name) ?? new Desk(name);
    this.#desks.set(name, desk);
    desk.cancelClosing?.();
    const taker = { desk, held: new Set<string>(), window: 0, push };
    desk.takers.add(taker);
    return taker;
  }

  release(taker: Taker, id: string): void {
    const call = this.#calls.get(id);
    if (taker.held.delete(id) && call) call.stage = "released";
    taker.desk.dispatch();
  }

  /** What it held is failed, and not given to another task: a function need not be safe to call twice. */
  dismiss(taker: Taker, how: "withdrawn" | "lost"): void {
    const { desk, held } = taker;
    desk.takers.delete(taker);
    for (const id of held) this.fail(id, how === "lost" ? "the worker that had it was lost" : "its spout was closed");
    if (desk.takers.size > 0 || this.#standing.has(desk.name) || this.#isClosed) return;
    const closeDesk = () => {
      this.#desks.delete(desk.name);
      for (const { id } of desk.queue) this.fail(id, "no topology offers that function any more");
    };
    if (how === "lost") desk.cancelClosing = this.#clock.after(COMEBACK_MS, closeDesk);
    else closeDesk();
  }

  close(): void {
    this.#isClosed = true;
    for (const desk of this.#desks.values()) desk.cancelClosing?.();
    for (const call of this.#calls.values()) call.end(shutdown());
  }

  /** The refusal of arguments past the limit. */
  tooLarge(): DrpcError {
    const limit = plural(this.limits["drpc.max_buffer_size"], "byte");
    return new DrpcError(
      "TOO_LARGE",
      `the arguments are longer than ${limit}. Send less, or raise drpc.max_buffer_size.`,
    );
  }

  #admit(name: string, args: string): Desk {
    if (this.#isClosed) throw shutdown();
    const desk = this.#desks.get(name);
    if (!desk) {
      const known = [...this.#desks.keys()];
      const hint = known.length > 0 ? suggest(name, known) : "No topology offers any function to this server.";
      throw new DrpcError("UNKNOWN_FUNCTION", `there is no function ${describe(name)}. ${hint}`);
    }
    if (Buffer.byteLength(args) > this.limits["drpc.max_buffer_size"]) throw this.tooLarge();
    if (desk.queue.size < this.limits["drpc.queue.size"]) return desk;
    const waiting = `${describe(name)} has ${plural(desk.queue.size, "request")} waiting`;
    throw new DrpcError("QUEUE_FULL", `${waiting}. Try again later, add tasks, or raise drpc.queue.size.`);
  }
}

function shutdown(): DrpcError {
  return new DrpcError("SERVER_SHUTDOWN", "the DRPC server is shutting down.");
}
