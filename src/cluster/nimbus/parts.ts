import type { LogSink } from "../../engine/log.ts";
import type { ClusterState } from "../state/cluster-state.ts";
import type { NimbusRecord } from "../state/records.ts";
import type { CodeStore } from "./code-store.ts";
import type { Inbox } from "./inbox.ts";
import type { Leader } from "./leader.ts";
import type { NimbusConfig } from "./nimbus-config.ts";
import type { Replicator } from "./replicator.ts";

/** What the calls of the API are answered from. */
export interface NimbusParts {
  readonly config: NimbusConfig;
  readonly self: NimbusRecord;
  /** For reading. */
  readonly state: ClusterState;
  readonly inbox: Inbox;
  readonly code: CodeStore;
  readonly replicator: Replicator;
  readonly log: LogSink;
  /** Rejects, and names the leader, unless this Nimbus leads. */
  leader(): Promise<Leader>;
}
