// The calls of Nimbus that we use.
import { method } from "../../thrift/service.ts";
import { optional, required, struct } from "../../thrift/struct.ts";
import { binary, bool, double, enumeration, i32, list, map, string, type ValueOf } from "../../thrift/types.ts";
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

const msg = required(1, string);
const AlreadyAlive = struct("AlreadyAliveException", { msg });
const NotAlive = struct("NotAliveException", { msg });
const InvalidTopology = struct("InvalidTopologyException", { msg });
const Authorization = struct("AuthorizationException", { msg });

const name = required(1, string);
const location = required(1, string);
const ABOUT_CLUSTER = { 1: Authorization };
const ABOUT_TOPOLOGY = { 1: NotAlive, 2: Authorization };

export const NIMBUS = {
  getLeader: method({ args: {}, returns: NimbusSummary, throws: ABOUT_CLUSTER }),
  getClusterInfo: method({ args: {}, returns: ClusterSummary, throws: ABOUT_CLUSTER }),
  getTopologySummaries: method({ args: {}, returns: list(TopologySummary), throws: ABOUT_CLUSTER }),
  isTopologyNameAllowed: method({ args: { name }, returns: bool, throws: ABOUT_CLUSTER }),
  beginFileUpload: method({ args: {}, returns: string, throws: ABOUT_CLUSTER }),
  uploadChunk: method({ args: { location, chunk: required(2, binary) }, throws: ABOUT_CLUSTER }),
  finishFileUpload: method({ args: { location }, throws: ABOUT_CLUSTER }),
  submitTopologyWithOpts: method({
    args: {
      name,
      uploadedJarLocation: required(2, string),
      jsonConf: required(3, string),
      topology: required(4, StormTopology),
      options: required(5, SubmitOptions),
    },
    throws: { 1: AlreadyAlive, 2: InvalidTopology, 3: Authorization },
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
