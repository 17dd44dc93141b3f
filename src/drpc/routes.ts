import { StartError } from "../engine/errors.ts";
import { addressOf } from "../thrift/address.ts";
import { describe } from "../topology/describe.ts";
import type { Settings } from "../topology/settings.ts";
import type { Access } from "../transport/access.ts";
import type { Address } from "../transport/channel.ts";
import { tcpDial } from "../transport/tcp.ts";
import type { DrpcMessage, Route } from "./messages.ts";

export function tcpRoutes(servers: readonly Address[], access: Access): Route[] {
  const dial = tcpDial<DrpcMessage>(access);
  return servers.map((address) => ({ ...address, dial: (listener) => dial(address, listener) }));
}

/** Where the workers of a topology on a cluster get their requests. */
export function serversOf(settings: Settings): Address[] {
  const servers = [...new Set(settings["drpc.servers"])];
  if (servers.length === 0) {
    throw new StartError(
      'drpc.servers is not set. Start "shamal drpc", list its host under that key in the storm.yaml of Nimbus, and submit again.',
    );
  }
  return servers.map((server) => {
    // A port that is written there is the one for clients.
    const host = addressOf(server, 1)?.host;
    if (host !== undefined) return { host, port: settings["drpc.invocations.port"] };
    throw new StartError(`drpc.servers holds ${describe(server)}, which is no host.`);
  });
}
