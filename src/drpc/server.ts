import { setImmediate } from "node:timers/promises";
import type { SecureContext } from "node:tls";
import { describeError } from "../engine/errors.ts";
import type { LogSink } from "../engine/log.ts";
import { type Door, openHttp } from "../http/door.ts";
import { listen } from "../http/listen.ts";
import type { Address } from "../thrift/address.ts";
import { formatAddress } from "../thrift/address.ts";
import type { Access } from "../transport/access.ts";
import type { Channel } from "../transport/channel.ts";
import { tcpListen } from "../transport/tcp.ts";
import type { Broker } from "./broker.ts";
import { httpRoutes } from "./http-routes.ts";
import type { DrpcMessage } from "./messages.ts";
import { reception } from "./reception.ts";
import { openThrift } from "./thrift-door.ts";

/** Leaves a door for clients closed. */
const NO_PORT = -1;

export interface DrpcServerOptions {
  readonly bind: string;
  readonly access: Access;
  readonly tls?: SecureContext | undefined;
  readonly log: LogSink;
}

/** A broker's ports. Each method takes 0 for a free port, returns the port, and rejects with a `StartError`. */
export class DrpcServer {
  readonly #broker: Broker;
  readonly #options: DrpcServerOptions;
  readonly #doors: Door[] = [];
  readonly #workers = new Set<Channel<DrpcMessage>>();

  constructor(broker: Broker, options: DrpcServerOptions) {
    this.#broker = broker;
    this.#options = options;
  }

  async serveHttp(wanted: number): Promise<number> {
    if (wanted === NO_PORT) return NO_PORT;
    const { access, tls, bind: host, log } = this.#options;
    const routes = httpRoutes(this.#broker, access);
    const port = await this.#open("drpc.http.port", wanted, (at) => openHttp(at, routes, tls));
    log({ level: "info", message: `DRPC takes HTTP at http://${formatAddress({ host, port })}/drpc/` });
    return port;
  }

  async serveThrift(wanted: number): Promise<number> {
    if (wanted === NO_PORT) return NO_PORT;
    const { access, tls, bind: host, log } = this.#options;
    const onFault = (error: unknown) => log({ level: "error", message: `a call failed: ${describeError(error)}` });
    const port = await this.#open("drpc.port", wanted, (at) => openThrift(at, this.#broker, { access, tls, onFault }));
    log({ level: "info", message: `DRPC takes Thrift at ${formatAddress({ host, port })}` });
    return port;
  }

  /** Workers prove the secret even on loopback, as they do to each other. */
  serveWorkers(wanted: number): Promise<number> {
    const accept = reception(this.#broker);
    return this.#open("drpc.invocations.port", wanted, (at) =>
      tcpListen<DrpcMessage>(at, this.#options.access, (channel) => {
        const { hear, broke } = accept(channel);
        this.#workers.add(channel);
        return { hear, broke: (reason) => void (this.#workers.delete(channel) && broke(reason)) };
      }),
    );
  }

  async close(): Promise<void> {
    this.#broker.close();
    // Lets the refusals be written.
    await setImmediate();
    for (const channel of this.#workers) channel.close();
    await Promise.all(this.#doors.splice(0).map((door) => door.close()));
  }

  async #open(key: string, wanted: number, open: (at: Address) => Promise<Door>): Promise<number> {
    const door = await listen({ who: "DRPC", key, bind: this.#options.bind, port: wanted }, open);
    this.#doors.push(door);
    return door.port;
  }
}
