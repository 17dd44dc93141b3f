import type { Exchange } from "../drpc/exchange.ts";
import type { Route } from "../drpc/messages.ts";
import { StartError } from "../engine/errors.ts";
import type { LogSink } from "../engine/log.ts";
import type { Settings } from "../topology/settings.ts";
import type { Orders } from "./orders.ts";
import { systemClock } from "./system-clock.ts";

export type DrpcRoutes = (settings: Settings) => readonly Route[] | Promise<readonly Route[]>;

/** One worker's exchange, which is made when a task first asks for it. */
export class DrpcHost {
  readonly #routes: DrpcRoutes;
  readonly #log: LogSink;
  #exchange: Promise<Exchange> | undefined;

  constructor(log: LogSink, routes: DrpcRoutes = noServer) {
    this.#routes = routes;
    this.#log = log;
  }

  open(settings: Settings): Promise<Exchange> {
    this.#exchange ??= import("../drpc/exchange.ts").then(
      async ({ Exchange }) => new Exchange(await this.#routes(settings), systemClock, this.#log),
    );
    return this.#exchange;
  }

  async close(): Promise<void> {
    (await this.#exchange?.catch(() => {}))?.close();
  }
}

/** To the server of the run, or else to those of the cluster. */
export function orderedRoutes({ local, drpc, access }: Orders): DrpcRoutes {
  return async (settings) => {
    const { serversOf, tcpRoutes } = await import("../drpc/routes.ts");
    if (drpc) return tcpRoutes([drpc.server], drpc.access);
    return local ? noServer() : tcpRoutes(serversOf(settings), access);
  };
}

function noServer(): never {
  throw new StartError("it answers DRPC requests, and no spout of this topology takes any. Add a DRPC spout.");
}
