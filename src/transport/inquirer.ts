import { type Clock, within } from "../engine/clock.ts";
import { ExplainedError } from "../engine/errors.ts";
import type { Address, Channel, Dial, Listener, Message } from "./channel.ts";

/** Longer than a tap waits. */
const ANSWER_MS = 5000;
/** A connection that has not been used for this long is closed, as that to a worker which has moved. */
const IDLE_MS = 30_000;

/** Asks workers about themselves, on the ports that carry their tuples. */
export class Inquirer {
  readonly #dial: Dial;
  readonly #clock: Clock;
  readonly #lines = new Map<string, Line>();

  constructor(dial: Dial, clock: Clock) {
    this.#dial = dial;
    this.#clock = clock;
  }

  /** Rejects with an `ExplainedError` whose message completes "It does not answer: ...". */
  async ask<Answer>(address: Address, run: string, question: unknown): Promise<Answer> {
    const now = this.#clock.now();
    for (const [key, line] of this.#lines) {
      if (line.isBroken || now - line.usedMs > IDLE_MS) this.#drop(key, "it was closed");
    }
    const key = `${address.host} ${address.port} ${run}`;
    const line = this.#lines.get(key) ?? new Line(this.#dial, address);
    this.#lines.set(key, line);
    line.usedMs = now;
    const answer = line.ask(run, JSON.stringify(question));
    if (!(await within(this.#clock, ANSWER_MS, answer))) this.#drop(key, `it was silent for ${ANSWER_MS / 1000} s`);
    return JSON.parse(await answer);
  }

  close(): void {
    for (const key of this.#lines.keys()) this.#drop(key, "it was closed");
  }

  #drop(key: string, reason: string): void {
    this.#lines.get(key)?.broke(reason);
    this.#lines.delete(key);
  }
}

class Line implements Listener {
  usedMs = 0;
  isBroken = false;
  readonly #channel: Channel;
  readonly #awaited = new Map<number, { resolve(json: string): void; reject(error: Error): void }>();
  #count = 0;

  constructor(dial: Dial, address: Address) {
    this.#channel = dial(address, this);
  }

  ask(run: string, json: string): Promise<string> {
    return new Promise((resolve, reject) => {
      this.#awaited.set(++this.#count, { resolve, reject });
      this.#channel.send(["inquiry", run, this.#count, json]);
    });
  }

  hear(message: Message): void {
    if (message[0] !== "finding") throw new Error(message[0] === "refusal" ? message[1] : `it sent a ${message[0]}`);
    const [, id, json, error] = message;
    if (error) this.#awaited.get(id)?.reject(new ExplainedError(error));
    else this.#awaited.get(id)?.resolve(json);
    this.#awaited.delete(id);
  }

  broke(reason: string): void {
    this.isBroken = true;
    this.#channel.close();
    for (const { reject } of this.#awaited.values()) reject(new ExplainedError(reason));
    this.#awaited.clear();
  }
}
