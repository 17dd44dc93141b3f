import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { openHttp } from "../../http/door.ts";
import { type Listening, listen } from "../../http/listen.ts";
import { secureContextOf } from "../../storm/nimbus/tls.ts";
import { formatAddress, isLoopback } from "../../thrift/address.ts";
import { type AppOptions, appOf } from "./app.ts";
import type { Env } from "./refusal.ts";

export interface Served {
  /** With no slash at its end. */
  readonly url: string;
  readonly port: number;
  close(): Promise<void>;
}

/** Serves the pages and `routes`. Rejects with a `StartError`. */
export async function serve(routes: Hono<Env>, options: AppOptions & Listening): Promise<Served> {
  const tls = secureContextOf(options.access);
  // Users' bolts may share the process, and must keep the real Request and Response.
  const listener = getRequestListener(appOf(routes, options).fetch, { overrideGlobalObjects: false });
  const door = await listen(options, (at) => openHttp(at, listener, tls));
  const host = ["0.0.0.0", "::"].includes(options.bind) ? "127.0.0.1" : options.bind;
  const scheme = tls && !isLoopback(host) ? "https" : "http";
  return {
    url: `${scheme}://${formatAddress({ host, port: door.port })}`,
    port: door.port,
    close: async () => door.close(),
  };
}
