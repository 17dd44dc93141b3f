import { once } from "node:events";
import { createServer } from "node:net";
import { StartError } from "../../engine/errors.ts";
import { secureContextOf } from "../../storm/nimbus/tls.ts";
import type { DaemonConfig } from "../daemon-config.ts";

/** A supervisor opens no port itself, so it would otherwise join the cluster and be given workers that can never start. */
export async function checkListening({ bind, access }: DaemonConfig): Promise<void> {
  secureContextOf(access);
  const server = createServer().listen({ host: bind, port: 0 });
  await once(server, "listening").catch(({ code }) => {
    throw new StartError(`workers cannot listen on ${bind} (${code}). Set shamal.bind to an address of this machine.`);
  });
  server.close();
}
