import { type Gated, gate as guard } from "../../thrift/gate.ts";
import type { Peer, Session } from "../../thrift/server.ts";
import type { Access } from "../../transport/access.ts";
import { type NIMBUS, PROOF_ROLE } from "./service.ts";

export type NimbusHandlers = Gated<typeof NIMBUS>;

export function gate(peer: Peer, access: Access, handlers: NimbusHandlers): Session<typeof NIMBUS> {
  return guard<typeof NIMBUS>(peer, access, PROOF_ROLE, handlers);
}
