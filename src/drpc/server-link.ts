import type { Cancel, Clock } from "../engine/clock.ts";
import type { LogSink } from "../engine/log.ts";
import { formatAddress } from "../thrift/address.ts";
import type { DrpcRequest } from "../topology/drpc-exchange.ts";
import type { Channel } from "../transport/channel.ts";
import { type DrpcMessage, PROTOCOL_VERSION, type Route } from "./messages.ts";

const REDIAL_MS = 250;

export interface Offer {
  readonly name: string;
  window: number;
  take(request: DrpcRequest): void;
}

/** A worker's connection to one server. After a break it dials again, and makes its offers anew. */
export class ServerLink {
  readonly route: Route;
  readonly #clock: Clock;
  readonly #log: LogSink;
  readonly #offers = new Map<number, Offer>();
  readonly #unheard = new Map<number, () => void>();
  #channel: Channel<DrpcMessage> | undefined;
  #cancelRedial: Cancel | undefined;
  #isDown = false;

  constructor(route: Route, clock: Clock, log: LogSink) {
    this.route = route;
    this.#clock = clock;
    this.#log = log;
  }

  /** Resolves when the server has accepted it, or cannot be reached. */
  add(number: number, offer: Offer): Promise<void> {
    return new Promise((resolve) => {
      const channel = this.#connected();
      this.#offers.set(number, offer);
      this.#unheard.set(number, resolve);
      announce(channel, number, offer);
    });
  }

  remove(number: number): void {
    this.#offers.delete(number);
    this.tell(["withdraw", number]);
  }

  /** For what means nothing on a later connection. */
  tell(message: DrpcMessage): void {
    this.#channel?.send(message);
  }

  /** Dials at once if need be. */
  send(message: DrpcMessage): void {
    this.#connected().send(message);
  }

  close(): void {
    this.#cancelRedial?.();
    this.#channel?.close();
    this.#channel = undefined;
  }

  #connected(): Channel<DrpcMessage> {
    if (this.#channel) return this.#channel;
    this.#cancelRedial?.();
    const channel = this.route.dial({ hear: (message) => this.#hear(message), broke: (why) => this.#broke(why) });
    this.#channel = channel;
    for (const [number, offer] of this.#offers) announce(channel, number, offer);
    return channel;
  }

  #hear(message: DrpcMessage): void {
    if (message[0] === "request") {
      const [, number, id, args] = message;
      const { host, port } = this.route;
      this.#offers.get(number)?.take({ args, returnInfo: JSON.stringify({ id, host, port }) });
    } else if (message[0] === "accepted") {
      this.#unheard.get(message[1])?.();
      this.#unheard.delete(message[1]);
      if (this.#isDown) this.#log({ level: "info", message: `reached the DRPC server ${formatAddress(this.route)}` });
      this.#isDown = false;
    } else if (message[0] === "refusal") {
      throw new Error(message[1]);
    }
  }

  #broke(reason: string): void {
    this.#channel = undefined;
    for (const resolve of this.#unheard.values()) resolve();
    this.#unheard.clear();
    if (!this.#isDown) {
      const fix = 'It is tried again. Check that "shamal drpc" runs there, and drpc.servers and drpc.invocations.port.';
      this.#log({
        level: "warn",
        message: `no link to the DRPC server ${formatAddress(this.route)}: ${reason}. ${fix}`,
      });
    }
    this.#isDown = true;
    if (this.#offers.size > 0) this.#cancelRedial = this.#clock.after(REDIAL_MS, () => this.#connected());
  }
}

function announce(channel: Channel<DrpcMessage>, number: number, { name, window }: Offer): void {
  channel.send(["offer", number, name, PROTOCOL_VERSION]);
  channel.send(["window", number, window]);
}
