// One connection to a broker, for protocols in which a message belongs to the connection that carried it.

import type { Socket } from "node:net";
import type { ConnectionOptions } from "node:tls";
import { MAX_TIMER_MS } from "../../engine/clock.ts";
import { ExplainedError } from "../../engine/errors.ts";
import { duration } from "../../topology/options.ts";
import { dial } from "./dial.ts";

const SILENT_BEATS = 3;
const GOODBYE_MS = 5000;

export const heartbeatOption = duration
  .refine((ms) => ms >= 1000 && ms <= 3_600_000, "from 1s to 1h")
  .prefault("10s")
  .describe("How often an idle connection is checked. One that is silent for about three of these is made again.");

/** The server has said no, and would again. */
export class Refusal extends ExplainedError {}

export interface Endpoint {
  /** As in `the AMQP broker`. */
  readonly what: string;
  readonly host: string;
  readonly port: number;
  readonly tls: ConnectionOptions | undefined;
  readonly connectTimeoutMs: number;
}

/** Client libraries leave calls unanswered when a connection breaks. Those made through `expect` are rejected. */
export class Session {
  /** Why it ended, once it has. */
  failure: Error | undefined;
  readonly #ending = new AbortController();
  readonly signal: AbortSignal = this.#ending.signal;
  readonly #waiting = new Set<(error: Error) => void>();

  /** The first reason stands. */
  readonly end = (reason: Error): void => {
    if (this.failure) return;
    this.failure = reason;
    this.#ending.abort();
    for (const reject of this.#waiting) reject(reason);
  };

  expect<T = void>(start: (resolve: (value: T) => void, reject: (error: unknown) => void) => void): Promise<T> {
    if (this.failure) return Promise.reject(this.failure);
    const waiting = this.#waiting;
    return new Promise((resolve, reject) => {
      waiting.add(reject);
      start(
        (value) => waiting.delete(reject) && resolve(value),
        (error) => waiting.delete(reject) && reject(error),
      );
    });
  }

  during<T>(call: () => Promise<T>): Promise<T> {
    return this.expect((resolve, reject) => void call().then(resolve, reject));
  }

  /** Ends the session if `call` takes longer. */
  async within<T>(limitMs: number, call: () => Promise<T>): Promise<T> {
    const timer = setTimeout(
      () => this.end(new Error(`it did not answer in ${limitMs / 1000} s`)),
      Math.min(limitMs, MAX_TIMER_MS),
    );
    return this.during(call).finally(() => clearTimeout(timer));
  }

  /** Waits for an orderly end, which shows that the acks have arrived. If they have not, their messages come again. */
  async leave(goodbye: () => Promise<unknown>): Promise<void> {
    await this.within(GOODBYE_MS, goodbye).catch(() => {});
  }

  /** What is written in one turn of the event loop goes out together. */
  openSocket({ host, port, tls }: Endpoint): { socket: Socket; write(data: string | Uint8Array): void } {
    const socket = dial(host, port, tls);
    socket.setNoDelay().on("error", this.end);
    socket.on("close", () => this.end(new Error("the server closed the connection")));
    this.signal.addEventListener("abort", () => socket.destroy());
    const write = (data: string | Uint8Array) => {
      if (!socket.writableCorked) {
        socket.cork();
        queueMicrotask(() => socket.uncork());
      }
      socket.write(data);
    };
    return { socket, write };
  }

  every(periodMs: number, action: () => void): void {
    if (this.failure) return;
    const timer = setInterval(action, Math.min(periodMs, MAX_TIMER_MS));
    this.signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** It counts ticks, not time, so that a stall of this process is not blamed on the server. */
  endIfSilent(socket: Socket, heartbeatMs: number): void {
    let silentBeats = 0;
    socket.on("data", () => {
      silentBeats = 0;
    });
    this.every(heartbeatMs, () => {
      if (++silentBeats > SILENT_BEATS)
        this.end(new Error(`it was silent for ${(SILENT_BEATS * heartbeatMs) / 1000} s`));
    });
  }
}

export interface InSession {
  readonly session: Session;
}
