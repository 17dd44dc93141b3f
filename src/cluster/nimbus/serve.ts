import { describeError, StartError } from "../../engine/errors.ts";
import { gate } from "../../storm/nimbus/gate.ts";
import { NIMBUS } from "../../storm/nimbus/service.ts";
import { secureContextOf } from "../../storm/nimbus/tls.ts";
import { formatAddress, withLoopback } from "../../thrift/address.ts";
import { Server } from "../../thrift/server.ts";
import { handlersFor } from "./handlers.ts";
import type { NimbusParts } from "./parts.ts";

// Ten minutes is what Storm's client allows a call, and a program that `shell` runs may think between its calls.
const LIMITS = { connections: 512, idleMs: 600_000, strangerFrameBytes: 4096, strangerMs: 10_000 };

/** Listens on the bind address, and always on loopback too, where Storm's clients and tunnels get in. */
export async function serve(parts: NimbusParts): Promise<Server<typeof NIMBUS>> {
  const { access, bind, port, maxCallBytes } = parts.config;
  const server = new Server(NIMBUS, {
    limits: { ...LIMITS, frameBytes: maxCallBytes },
    tls: secureContextOf(access),
    open: (peer) => gate(peer, access, handlersFor(peer, parts)),
    onFault: (error) => parts.log({ level: "error", message: `a call failed: ${describeError(error)}` }),
  });
  for (const host of withLoopback(bind)) {
    await server.listen({ host, port }).catch(async ({ code }) => {
      await server.close();
      const fix =
        code === "EADDRINUSE"
          ? "Stop what listens there, or change nimbus.thrift.port."
          : "Check shamal.bind and nimbus.thrift.port.";
      throw new StartError(`cannot listen on ${formatAddress({ host, port })} (${code}). ${fix}`);
    });
  }
  return server;
}
