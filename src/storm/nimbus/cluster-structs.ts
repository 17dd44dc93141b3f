// What Nimbus tells of a cluster: every required field, and the optional ones that we use.
import { optional, required, struct, union } from "../../thrift/struct.ts";
import { bool, double, i32, i64, list, map, string, type Type, type ValueOf } from "../../thrift/types.ts";
import { GlobalStreamId } from "./topology-structs.ts";

export const NimbusSummary = struct("NimbusSummary", {
  host: required(1, string),
  port: required(2, i32),
  uptime_secs: required(3, i32),
  isLeader: required(4, bool),
  version: required(5, string),
  /** Only Shamal's Nimbus sends it: whether this is the Nimbus that answers. */
  shamal_is_self: optional(600, bool),
});
export type NimbusSummary = ValueOf<typeof NimbusSummary>;

const SupervisorSummary = struct("SupervisorSummary", {
  host: required(1, string),
  uptime_secs: required(2, i32),
  num_workers: required(3, i32),
  num_used_workers: required(4, i32),
  supervisor_id: required(5, string),
});

export const TopologySummary = struct("TopologySummary", {
  id: required(1, string),
  name: required(2, string),
  num_tasks: required(3, i32),
  num_executors: required(4, i32),
  num_workers: required(5, i32),
  uptime_secs: required(6, i32),
  status: required(7, string),
  sched_status: optional(513, string),
  owner: optional(514, string),
});
export type TopologySummary = ValueOf<typeof TopologySummary>;

export const ClusterSummary = struct("ClusterSummary", {
  supervisors: required(1, list(SupervisorSummary)),
  topologies: required(3, list(TopologySummary)),
  nimbuses: required(4, list(NimbusSummary)),
});

const ExecutorInfo = struct("ExecutorInfo", { task_start: required(1, i32), task_end: required(2, i32) });

/** By window, such as `:all-time`, and then by stream. */
const counts = map(string, map(string, i64));
export const ALL_TIME = ":all-time";

const byInput = <T>(type: Type<T>) => map(string, map(GlobalStreamId, type));

const BoltStats = struct("BoltStats", {
  acked: required(1, byInput(i64)),
  failed: required(2, byInput(i64)),
  process_ms_avg: required(3, byInput(double)),
  executed: required(4, byInput(i64)),
  execute_ms_avg: required(5, byInput(double)),
});

const SpoutStats = struct("SpoutStats", {
  acked: required(1, counts),
  failed: required(2, counts),
  complete_ms_avg: required(3, map(string, map(string, double))),
});

const ExecutorSpecificStats = union("ExecutorSpecificStats", {
  bolt: optional(1, BoltStats),
  spout: optional(2, SpoutStats),
});

const ExecutorStats = struct("ExecutorStats", {
  emitted: required(1, counts),
  transferred: required(2, counts),
  specific: required(3, ExecutorSpecificStats),
  rate: required(4, double),
});

const ExecutorSummary = struct("ExecutorSummary", {
  executor_info: required(1, ExecutorInfo),
  component_id: required(2, string),
  host: required(3, string),
  port: required(4, i32),
  uptime_secs: required(5, i32),
  stats: optional(7, ExecutorStats),
});
export type ExecutorSummary = ValueOf<typeof ExecutorSummary>;

const ErrorInfo = struct("ErrorInfo", {
  error: required(1, string),
  error_time_secs: required(2, i32),
  host: optional(3, string),
  port: optional(4, i32),
});

export const TopologyInfo = struct("TopologyInfo", {
  id: required(1, string),
  name: required(2, string),
  uptime_secs: required(3, i32),
  executors: required(4, list(ExecutorSummary)),
  status: required(5, string),
  /** By component, the latest first. */
  errors: required(6, map(string, list(ErrorInfo))),
});
export type TopologyInfo = ValueOf<typeof TopologyInfo>;
