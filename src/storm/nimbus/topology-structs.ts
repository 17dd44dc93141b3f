// A topology as Nimbus takes it. Names and ids are those of Storm's storm.thrift.
import { optional, required, struct, union } from "../../thrift/struct.ts";
import { binary, bool, double, i32, i64, list, map, string, type ValueOf } from "../../thrift/types.ts";

/** The one custom grouping that has an equivalent here. */
export const PARTIAL_KEY_CLASS = "org.apache.storm.grouping.PartialKeyGrouping";

const NullStruct = struct("NullStruct", {});

const JavaObjectArg = union("JavaObjectArg", {
  int_arg: optional(1, i32),
  long_arg: optional(2, i64),
  string_arg: optional(3, string),
  bool_arg: optional(4, bool),
  binary_arg: optional(5, binary),
  double_arg: optional(6, double),
});

const JavaObject = struct("JavaObject", {
  full_class_name: required(1, string),
  args_list: required(2, list(JavaObjectArg)),
});

const ShellComponent = struct("ShellComponent", {
  execution_command: required(1, string),
  script: required(2, string),
});

const ComponentObject = union("ComponentObject", {
  serialized_java: optional(1, binary),
  shell: optional(2, ShellComponent),
  java_object: optional(3, JavaObject),
});

export const GlobalStreamId = struct("GlobalStreamId", {
  componentId: required(1, string),
  streamId: required(2, string),
});

const Grouping = union("Grouping", {
  /** Empty for a global grouping. */
  fields: optional(1, list(string)),
  shuffle: optional(2, NullStruct),
  all: optional(3, NullStruct),
  none: optional(4, NullStruct),
  direct: optional(5, NullStruct),
  custom_object: optional(6, JavaObject),
  custom_serialized: optional(7, binary),
  local_or_shuffle: optional(8, NullStruct),
});
export type Grouping = ValueOf<typeof Grouping>;

const StreamInfo = struct("StreamInfo", { output_fields: required(1, list(string)), direct: required(2, bool) });

const ComponentCommon = struct("ComponentCommon", {
  inputs: required(1, map(GlobalStreamId, Grouping)),
  streams: required(2, map(string, StreamInfo)),
  parallelism_hint: optional(3, i32),
  json_conf: optional(4, string),
});
export type ComponentCommon = ValueOf<typeof ComponentCommon>;

const SpoutSpec = struct("SpoutSpec", {
  spout_object: required(1, ComponentObject),
  common: required(2, ComponentCommon),
});

export type ComponentObject = ValueOf<typeof ComponentObject>;

const Bolt = struct("Bolt", { bolt_object: required(1, ComponentObject), common: required(2, ComponentCommon) });

export const StormTopology = struct("StormTopology", {
  spouts: required(1, map(string, SpoutSpec)),
  bolts: required(2, map(string, Bolt)),
  /** Always empty: Storm never implemented them. */
  state_spouts: required(3, map(string, NullStruct)),
  worker_hooks: optional(4, list(binary)),
});
export type StormTopology = ValueOf<typeof StormTopology>;
