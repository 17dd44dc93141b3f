import type { SecureContext } from "node:tls";
import type { Door } from "../http/door.ts";
import type { Address } from "../thrift/address.ts";
import { type Gated, gate } from "../thrift/gate.ts";
import { Server } from "../thrift/server.ts";
import { DeclaredException } from "../thrift/service.ts";
import type { Access } from "../transport/access.ts";
import type { Broker } from "./broker.ts";
import { DRPC, ENVELOPE_BYTES, ExecutionException, PROOF_ROLE, toException } from "./service.ts";

// A connection carries one call at a time, so a busy client has many.
const LIMITS = { connections: 8192, idleMs: 600_000, strangerFrameBytes: ENVELOPE_BYTES, strangerMs: 10_000 };

export interface ThriftDoorOptions {
  readonly access: Access;
  readonly tls?: SecureContext | undefined;
  onFault(error: unknown): void;
}

export async function openThrift(at: Address, broker: Broker, options: ThriftDoorOptions): Promise<Door> {
  const { access, tls, onFault } = options;
  const handlers: Gated<typeof DRPC> = {
    execute: ({ functionName = "", funcArgs = "" }) =>
      broker.execute(functionName, funcArgs).catch((error) => {
        throw new DeclaredException(ExecutionException.name, toException(error));
      }),
  };
  const server = new Server(DRPC, {
    // Arguments somewhat past the limit are still read, so that their sender is told why they are refused.
    limits: { ...LIMITS, frameBytes: 2 * broker.limits["drpc.max_buffer_size"] + ENVELOPE_BYTES },
    open: (peer) => gate<typeof DRPC>(peer, access, PROOF_ROLE, handlers),
    tls,
    onFault,
  });
  return { port: await server.listen(at), close: () => server.close() };
}
