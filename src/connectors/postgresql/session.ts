import type { Client } from "pg";
import { Turns } from "../../trident/operators/operator.ts";
import { Exchange, type Reply, type Row, type Step } from "./exchange.ts";

/** One connection. Its users take turns. */
export class Session {
  isAlive = true;
  readonly #client: Client;
  readonly #silenceMs: number | undefined;
  readonly #turns = new Turns();

  /** A server that owes a reply for `silenceMs` is taken for gone. */
  constructor(client: Client, silenceMs: number | undefined) {
    this.#client = client;
    this.#silenceMs = silenceMs;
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
    const timer = this.#silenceMs === undefined ? undefined : setTimeout(giveUp, this.#silenceMs);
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
