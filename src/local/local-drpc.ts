import { randomBytes } from "node:crypto";
import { Broker } from "../drpc/broker.ts";
import { functionsOf } from "../drpc/functions.ts";
import { directRoute, type Route } from "../drpc/messages.ts";
import { reception } from "../drpc/reception.ts";
import { DrpcServer } from "../drpc/server.ts";
import { StartError } from "../engine/errors.ts";
import type { LogSink } from "../engine/log.ts";
import { namesLoopback } from "../thrift/address.ts";
import { settingsOf } from "../topology/settings.ts";
import type { ConfigSpec, TopologySpec } from "../topology/spec.ts";
import { secretInEnvironment } from "../transport/access.ts";
import type { DrpcOrders } from "../worker/orders.ts";
import { systemClock } from "../worker/system-clock.ts";
import { LOOPBACK } from "./local-seat.ts";

/** The DRPC server of a run. It lives in the process that leads the run, so its ports outlast any worker. */
export class LocalDrpc {
  /** For tasks in this process. */
  readonly route: Route;
  readonly #config: ConfigSpec;
  readonly #log: LogSink;
  readonly #broker: Broker;
  readonly #servers: DrpcServer[] = [];

  constructor(spec: TopologySpec, log: LogSink) {
    this.#config = spec.config;
    this.#log = log;
    this.#broker = new Broker(systemClock, settingsOf(spec.config), functionsOf(spec));
    this.route = directRoute(reception(this.#broker));
  }

  /** Rejects with a `StartError`. */
  async serveClients(): Promise<void> {
    const settings = settingsOf(this.#config);
    const [bind, secret] = [settings["shamal.drpc.bind"], secretInEnvironment()];
    if (!namesLoopback(bind) && secret === undefined && !settings["shamal.drpc.open"]) {
      throw new StartError(
        `shamal.drpc.bind is ${bind}, so whoever reaches this machine could call its functions. ` +
          'Set SHAMAL_SECRET, or accept that with "shamal.drpc.open: true".',
      );
    }
    const server = this.#server(bind, secret);
    const isSet = (key: keyof typeof settings) => (this.#config[key] ?? null) !== null;
    await server.serveHttp(settings["drpc.http.port"]);
    // Whoever moves the HTTP port alone may be making room for a second run, which Thrift's default would collide with.
    if (isSet("drpc.port") || !isSet("drpc.http.port")) await server.serveThrift(settings["drpc.port"]);
  }

  async serveWorkers(): Promise<DrpcOrders> {
    const secret = randomBytes(32).toString("hex");
    return {
      server: { host: LOOPBACK, port: await this.#server(LOOPBACK, secret).serveWorkers(0) },
      access: { secret },
    };
  }

  async close(): Promise<void> {
    await Promise.all(this.#servers.map((server) => server.close()));
  }

  #server(bind: string, secret: string | undefined): DrpcServer {
    const server = new DrpcServer(this.#broker, { bind, access: { secret }, log: this.#log });
    this.#servers.push(server);
    return server;
  }
}
