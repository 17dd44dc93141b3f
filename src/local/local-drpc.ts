import { randomBytes } from "node:crypto";
import { Broker } from "../drpc/broker.ts";
import { functionsOf } from "../drpc/functions.ts";
import { directRoute, type Route } from "../drpc/messages.ts";
import { reception } from "../drpc/reception.ts";
import { DrpcServer } from "../drpc/server.ts";
import type { LogSink } from "../engine/log.ts";
import { configOf, settingsOf } from "../topology/settings.ts";
import type { TopologySpec } from "../topology/spec.ts";
import type { DrpcOrders } from "../worker/orders.ts";
import { systemClock } from "../worker/system-clock.ts";
import { LOOPBACK } from "./local-seat.ts";

/** The DRPC server of a run. It lives in the process that leads the run, so its ports outlast any worker. */
export class LocalDrpc {
  /** For tasks in this process. */
  readonly route: Route;
  readonly #spec: TopologySpec;
  readonly #server: DrpcServer;
  readonly #access = { secret: randomBytes(32).toString("hex") };

  constructor(spec: TopologySpec, log: LogSink) {
    const broker = new Broker(systemClock, settingsOf(configOf(spec)), functionsOf(spec));
    this.#spec = spec;
    this.#server = new DrpcServer(broker, { bind: LOOPBACK, access: this.#access, log });
    this.route = directRoute(reception(broker));
  }

  async serveClients(): Promise<void> {
    const { config } = this.#spec;
    const { "drpc.http.port": http, "drpc.port": thrift } = settingsOf(config);
    await this.#server.serveHttp(http);
    // Whoever moves the HTTP port alone may be making room for a second run, which Thrift's default would collide with.
    const wantsThrift = (config["drpc.port"] ?? null) !== null || (config["drpc.http.port"] ?? null) === null;
    if (wantsThrift) await this.#server.serveThrift(thrift);
  }

  async serveWorkers(): Promise<DrpcOrders> {
    return { server: { host: LOOPBACK, port: await this.#server.serveWorkers(0) }, access: this.#access };
  }

  close(): Promise<void> {
    return this.#server.close();
  }
}
