import { setMaxListeners } from "node:events";
import { MAX_TIMER_MS } from "../../engine/clock.ts";
import { StartError } from "../../engine/errors.ts";
import type { Log } from "../../topology/component.ts";
import { duration } from "../../topology/options.ts";
import { reasonOf, retrying } from "./retry.ts";

export const connectTimeoutOption = duration
  .prefault("10s")
  .describe("How long a task that is starting waits for the server. One that has started waits for ever.");

/** How long one attempt to connect may take. It gets a second even if the task is not to wait at all. */
export function attemptMs(connectTimeoutMs: number): number {
  return Math.min(Math.max(connectTimeoutMs, 1000), MAX_TIMER_MS);
}

/** How to reach one server. */
export interface Dialer<Client> {
  /** As in `Redis at 127.0.0.1:6379`. */
  readonly name: string;
  readonly connectTimeoutMs: number;
  connect(): Promise<Client>;
  isAlive(client: Client): boolean;
  isTransient(error: unknown): boolean;
  hangUp(client: Client): void;
}

export interface Caller {
  readonly log: Log;
  readonly signal: AbortSignal;
}

const REFUSED_CERTIFICATE = /certificate|altnames/i;

/** A connection that is made again whenever it breaks. */
export class Link<Client> {
  /** Counts connections. When it changes, replies may have been lost. */
  generation = 0;
  readonly #dialer: Dialer<Client>;
  #isClosed = false;
  #client: Client | undefined;
  #connecting: Promise<Client> | undefined;
  #isOutageLogged = false;

  private constructor(dialer: Dialer<Client>) {
    this.#dialer = dialer;
  }

  static async open<Client>(dialer: Dialer<Client>, { log, signal }: Caller): Promise<Link<Client>> {
    const link = new Link(dialer);
    const isTransient = (error: unknown) => dialer.isTransient(error) && !REFUSED_CERTIFICATE.test(reasonOf(error));
    const how = { what: `connect to ${dialer.name}`, log, signal, isTransient, giveUpMs: dialer.connectTimeoutMs };
    await retrying(how, () => link.#connect()).catch((cause) =>
      Promise.reject(new StartError(cause.message, { cause })),
    );
    return link;
  }

  get name(): string {
    return this.#dialer.name;
  }

  /** Calls `use` until it succeeds or fails for good, so it must be safe to repeat. `verb` is as in "read from". */
  async run<T>(verb: string, caller: Caller, use: (client: Client) => Promise<T>): Promise<T> {
    const attempt = async () => {
      const client = this.#client && this.#dialer.isAlive(this.#client) ? this.#client : await this.#connect();
      return use(client).catch((error) => {
        // Another connection may reach a server that has taken this one's place.
        if (this.#dialer.isTransient(error)) this.#hangUp(client);
        throw error;
      });
    };
    const isTransient = (error: unknown) => !this.#isClosed && this.#dialer.isTransient(error);
    // Of many calls that meet one outage, one speaks for all.
    let isSpeaker = false;
    const warn = (message: string) => {
      isSpeaker ||= !this.#isOutageLogged;
      this.#isOutageLogged = true;
      // Each of them listens to the signal while it pauses.
      setMaxListeners(0, caller.signal);
      if (isSpeaker) caller.log.warn(message);
    };
    const log = { warn, info: (message: string) => isSpeaker && caller.log.info(message) };
    const what = `${verb} ${this.name}`;
    try {
      return await retrying({ what, log, signal: caller.signal, isTransient }, attempt);
    } finally {
      if (isSpeaker) this.#isOutageLogged = false;
    }
  }

  /** Runs what a task asks of its server as it starts. If that fails, the link is closed and the run stops. */
  async startWith<T>(check: () => Promise<T>): Promise<T> {
    try {
      return await check();
    } catch (cause) {
      this.close();
      throw new StartError(reasonOf(cause), { cause });
    }
  }

  close(): void {
    this.#isClosed = true;
    if (this.#client) this.#hangUp(this.#client);
  }

  #connect(): Promise<Client> {
    if (this.#isClosed) throw new Error("the connection has been closed");
    this.#connecting ??= this.#dialer
      .connect()
      .then((client) => {
        this.#client = client;
        this.generation++;
        if (this.#isClosed) this.#hangUp(client);
        return client;
      })
      .finally(() => {
        this.#connecting = undefined;
      });
    return this.#connecting;
  }

  #hangUp(client: Client): void {
    if (client !== this.#client) return;
    this.#client = undefined;
    this.#dialer.hangUp(client);
  }
}
