// The calls of Nimbus that we use or serve.
import { Authorization, GATE_CALLS } from "../../thrift/gate.ts";
import { DeclaredException, method } from "../../thrift/service.ts";
import { optional, required, struct } from "../../thrift/struct.ts";
import { binary, bool, double, enumeration, i32, i64, list, map, string, type ValueOf } from "../../thrift/types.ts";
import { ClusterSummary, NimbusSummary, TopologyInfo, TopologySummary } from "./cluster-structs.ts";
import { StormTopology } from "./topology-structs.ts";

const SubmitOptions = struct("SubmitOptions", {
  initial_status: required(1, enumeration("TopologyInitialStatus", { ACTIVE: 1, INACTIVE: 2 })),
});

const KillOptions = struct("KillOptions", { wait_secs: optional(1, i32) });

const RebalanceOptions = struct("RebalanceOptions", {
  wait_secs: optional(1, i32),
  num_workers: optional(2, i32),
  num_executors: optional(3, map(string, i32)),
  topology_resources_overrides: optional(4, map(string, map(string, double))),
  /** JSON. */
  topology_conf_overrides: optional(5, string),
});
export type RebalanceOptions = ValueOf<typeof RebalanceOptions>;

const GetInfoOptions = struct("GetInfoOptions", {
  num_err_choice: optional(1, enumeration("NumErrorsChoice", { ALL: 0, NONE: 1, ONE: 2 })),
});

const LogLevel = struct("LogLevel", {
  action: required(1, enumeration("LogLevelAction", { UNCHANGED: 1, UPDATE: 2, REMOVE: 3 })),
  target_log_level: optional(2, string),
  reset_log_level_timeout_secs: optional(3, i32),
});
/** By logger. */
export type LogLevelChanges = ReadonlyMap<string, ValueOf<typeof LogLevel>>;

const LogConfig = struct("LogConfig", { named_logger_level: optional(2, map(string, LogLevel)) });

/** How a submission is getting on. With neither a failure nor a supervisor to wait for, it has started. */
const Preparation = struct("Preparation", {
  failure: optional(1, string),
  waiting_for: optional(2, string),
  /** What has no place, and why. */
  unplaced: optional(3, string),
  /** False while it is only a replacement for what runs under its name. */
  is_running: optional(4, bool),
});
export type Preparation = ValueOf<typeof Preparation>;

const msg = required(1, string);
const AlreadyAlive = struct("AlreadyAliveException", { msg });
const NotAlive = struct("NotAliveException", { msg });
const InvalidTopology = struct("InvalidTopologyException", { msg });

/** What a server throws to answer with one of those. */
export function declared(
  exception: `${"AlreadyAlive" | "NotAlive" | "InvalidTopology" | "Authorization"}Exception`,
  msg: string,
): DeclaredException {
  return new DeclaredException(exception, { msg });
}

/** For `proofOf`. */
export const PROOF_ROLE = "client of nimbus";

const name = required(1, string);
const location = required(1, string);
const ABOUT_CLUSTER = { 1: Authorization };
const ABOUT_TOPOLOGY = { 1: NotAlive, 2: Authorization };

const SUBMISSION = {
  name,
  uploadedJarLocation: required(2, string),
  jsonConf: required(3, string),
  topology: required(4, StormTopology),
};
const ABOUT_SUBMISSION = { 1: AlreadyAlive, 2: InvalidTopology, 3: Authorization };

/** The calls that Apache Storm does not have. */
const SHAMAL = {
  ...GATE_CALLS,
  /** A part of a jar, which is empty at its end. */
  shamalReadCode: method({
    args: { checksum: required(1, string), offset: required(2, i64) },
    returns: binary,
    throws: ABOUT_CLUSTER,
  }),
  /** Asks a standby to fetch a jar, and returns once it has it. */
  shamalCopyCode: method({ args: { checksum: required(1, string) }, throws: ABOUT_CLUSTER }),
  /** `spec` is from `encodeSpec`, and `given` is the `-c`, as JSON. Returns a ticket for `shamalGetPreparation`. */
  shamalSubmit: method({
    args: {
      name,
      location: required(2, string),
      spec: required(3, string),
      given: required(4, string),
      inactive: required(5, bool),
      replace: required(6, bool),
    },
    returns: string,
    throws: ABOUT_SUBMISSION,
  }),
  /** A `ClusterLayout` as JSON. `name` may be an id. */
  shamalGetLayout: method({ args: { name }, returns: string, throws: ABOUT_TOPOLOGY }),
  shamalGetPreparation: method({
    args: { name, ticket: required(2, string) },
    returns: Preparation,
    throws: ABOUT_TOPOLOGY,
  }),
};

export const NIMBUS = {
  ...SHAMAL,
  getNimbusConf: method({ args: {}, returns: string, throws: ABOUT_CLUSTER }),
  getTopologySummaryByName: method({ args: { name }, returns: TopologySummary, throws: ABOUT_TOPOLOGY }),
  getTopologyInfo: method({ args: { id: required(1, string) }, returns: TopologyInfo, throws: ABOUT_TOPOLOGY }),
  setLogConfig: method({ args: { id: required(1, string), config: required(2, LogConfig) }, throws: {} }),
  killTopology: method({ args: { name }, throws: ABOUT_TOPOLOGY }),
  submitTopology: method({ args: SUBMISSION, throws: ABOUT_SUBMISSION }),
  getLeader: method({ args: {}, returns: NimbusSummary, throws: ABOUT_CLUSTER }),
  getClusterInfo: method({ args: {}, returns: ClusterSummary, throws: ABOUT_CLUSTER }),
  getTopologySummaries: method({ args: {}, returns: list(TopologySummary), throws: ABOUT_CLUSTER }),
  isTopologyNameAllowed: method({ args: { name }, returns: bool, throws: ABOUT_CLUSTER }),
  beginFileUpload: method({ args: {}, returns: string, throws: ABOUT_CLUSTER }),
  uploadChunk: method({ args: { location, chunk: required(2, binary) }, throws: ABOUT_CLUSTER }),
  finishFileUpload: method({ args: { location }, throws: ABOUT_CLUSTER }),
  submitTopologyWithOpts: method({
    args: { ...SUBMISSION, options: required(5, SubmitOptions) },
    throws: ABOUT_SUBMISSION,
  }),
  activate: method({ args: { name }, throws: ABOUT_TOPOLOGY }),
  deactivate: method({ args: { name }, throws: ABOUT_TOPOLOGY }),
  killTopologyWithOpts: method({ args: { name, options: required(2, KillOptions) }, throws: ABOUT_TOPOLOGY }),
  rebalance: method({
    args: { name, options: required(2, RebalanceOptions) },
    throws: { 1: NotAlive, 2: InvalidTopology, 3: Authorization },
  }),
  getTopologyInfoByNameWithOpts: method({
    args: { name, options: required(2, GetInfoOptions) },
    returns: TopologyInfo,
    throws: ABOUT_TOPOLOGY,
  }),
};
