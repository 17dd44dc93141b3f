// What Nimbus tells of a cluster: every required field, and the optional ones that we use.
import { optional, required, struct } from "../../thrift/struct.ts";
import { bool, i32, list, map, string, type ValueOf } from "../../thrift/types.ts";

export const NimbusSummary = struct("NimbusSummary", {
  host: required(1, string),
  port: required(2, i32),
  uptime_secs: required(3, i32),
  isLeader: required(4, bool),
  version: required(5, string),
});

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
  owner: optional(514, string),
});
export type TopologySummary = ValueOf<typeof TopologySummary>;

export const ClusterSummary = struct("ClusterSummary", {
  supervisors: required(1, list(SupervisorSummary)),
  topologies: required(3, list(TopologySummary)),
  nimbuses: required(4, list(NimbusSummary)),
});

const ExecutorInfo = struct("ExecutorInfo", { task_start: required(1, i32), task_end: required(2, i32) });

const ExecutorSummary = struct("ExecutorSummary", {
  executor_info: required(1, ExecutorInfo),
  component_id: required(2, string),
  host: required(3, string),
  port: required(4, i32),
  uptime_secs: required(5, i32),
});

const ErrorInfo = struct("ErrorInfo", { error: required(1, string), error_time_secs: required(2, i32) });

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
