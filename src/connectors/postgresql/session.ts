import type { Client } from "pg";
import { Turns } from "../../engine/turns.ts";
import { Exchange, type Reply, type Row, type Step } from "./exchange.ts";

/** The server should be the one to end a slow statement. */
const GRACE_MS = 10_000;
/** It fits the 32 bits of the server's timers and of ours. */
export const MAX_TIMEOUT_MS = 20 * 864e5;

/** One connection. Its users take turns. */
export class Session {
  isAlive = true;
  readonly #client: Client;
  readonly #timeoutMs: number;
  readonly #turns = new Turns();

  /** A server that is silent for longer than its statements may take, at `timeoutMs` each, is taken for gone. 0: never. */
  constructor(client: Client, timeoutMs: number) {
    this.#client = client;
    this.#timeoutMs = timeoutMs;
    client.on("error", () => this.hangUp());
  }

  send(...steps: Step[]): Promise<Reply> {
    return this.#turns.take(() => this.#exchange(steps));
  }

  /** The rows of the last statement. */
  async rows(...steps: Step[]): Promise<Row[]> {
    return (await this.send(...steps)).results.at(-1) ?? [];
  }

  hangUp(): void {
    this.isAlive = false;
    // `end` is polite to an idle server, and would wait for ever for one that is gone.
    this.#client.end().catch(() => {});
    this.#client.connection.stream.destroy();
  }

  #exchange(steps: readonly Step[]): Promise<Reply> {
    const giveUp = () => this.#client.connection.stream.destroy(new Error("it has not answered in time"));
    const allowedMs = steps.reduce((sum, { runs }) => sum + this.#timeoutMs * (runs.length || 1), GRACE_MS);
    const timer = this.#timeoutMs === 0 ? undefined : setTimeout(giveUp, Math.min(allowedMs, MAX_TIMEOUT_MS));
    return new Promise((resolve, reject) => {
      const settle = (error: unknown, reply: Reply) => {
        clearTimeout(timer);
        if (error) reject(error);
        else resolve(reply);
      };
      this.#client.query(new Exchange(steps, settle));
    });
  }
}
