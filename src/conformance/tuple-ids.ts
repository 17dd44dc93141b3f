import type { Message } from "../multilang/frames.ts";
import { showField } from "../multilang/mistakes.ts";
import { Breach } from "./breach.ts";

/** The ids that a bolt has been sent, and what it may still do with each. */
export class TupleIds {
  readonly #states = new Map<string, "open" | "settled" | "heartbeat">();
  #lastBatched = 0;
  #done = 0;

  sent({ command, id, stream, tuple, tuples }: Message): void {
    if (command === "tuples" && Array.isArray(tuples)) {
      for (const at of tuples.keys()) this.#states.set(String(Number(id) + at), "open");
      this.#lastBatched = Number(id) + tuples.length - 1;
    } else if (tuple !== undefined) {
      this.#states.set(String(id), stream === "__heartbeat" ? "heartbeat" : "open");
      this.#lastBatched = Math.max(this.#lastBatched, Number(id));
    }
  }

  /** Returns the id as a string. `action` completes "The child ... the id". */
  use(action: string, given: unknown, batched: boolean): string {
    const did = `${action} the id ${showField(given)}`;
    if (typeof given !== "string" && !(batched && typeof given === "number")) {
      throw new Breach(`${did}, which is not a string`, "It converts tuple ids. Send back the string that came.");
    }
    const id = String(given);
    const state = this.#states.get(id);
    if (state === "open") return id;
    if (state === "heartbeat") {
      throw new Breach(`${did}, which is a heartbeat's`, "It takes a heartbeat for a tuple. Answer it only with sync.");
    }
    if (state === "settled") {
      throw new Breach(
        `${did}, which it had already acked or failed`,
        "It settles a tuple both by hand and automatically, or sends the ack ahead of the emits.",
      );
    }
    throw new Breach(
      `${did}, which it was never sent`,
      batched
        ? 'It miscounts: the first tuple of a "tuples" message has its id, and each next one has one more.'
        : "It reads ids as numbers, which rounds them. Send back the string that came.",
    );
  }

  settle(action: string, given: unknown, batched: boolean): string {
    const id = this.use(action, given, batched);
    this.#states.set(id, "settled");
    return id;
  }

  done(id: number): void {
    const cause = '"done" must be the id of the last tuple that it has processed.';
    if (id > this.#lastBatched) throw new Breach(`said that it is done with ${id}, which it was never sent`, cause);
    if (id < this.#done) throw new Breach(`said that it is done with ${id}, after ${this.#done}`, cause);
    this.#done = id;
  }
}
