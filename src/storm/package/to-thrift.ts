import type { ComponentSpec, ConfigSpec, GroupingSpec, TopologySpec } from "../../topology/spec.ts";
import { toPlain } from "../../values/admit.ts";
import { encodeJson } from "../../values/json-encode.ts";
import type { Exact } from "../../values/value.ts";
import {
  type ComponentCommon,
  type Grouping,
  PARTIAL_KEY_CLASS,
  type StormTopology,
} from "../nimbus/topology-structs.ts";
import { launcherOf } from "./launchers.ts";

const PARTIAL_KEY = { full_class_name: PARTIAL_KEY_CLASS, args_list: [] };

/** A packaged topology as Nimbus takes it: every component is a shell one, started by its launcher. */
export function toThrift(spec: TopologySpec): StormTopology {
  const object = (component: ComponentSpec) => ({
    shell: { execution_command: "sh", script: launcherOf(spec, component) },
  });
  const all = (role: string) => spec.components.filter((component) => component.role === role);
  return {
    spouts: new Map(all("spout").map((each) => [each.id, { spout_object: object(each), common: commonOf(each) }])),
    bolts: new Map(all("bolt").map((each) => [each.id, { bolt_object: object(each), common: commonOf(each) }])),
    state_spouts: new Map(),
  };
}

/** Config as Storm's JSON, which has no word for some things that Shamal's can say. */
export function toJsonConf(config: ConfigSpec): string {
  const entries = Object.entries(config).flatMap(([key, value]): [string, Exact][] => {
    if (key === "topology.multilang.serializer" && !String(value).includes(".")) return [];
    if (key === "topology.max.spout.pending" && value === 0) return [[key, null]];
    if (key !== "topology.environment" || value === null) return [[key, value]];
    const variables = Object.entries(toPlain(value) as object).map(([name, text]) => [name, String(text)]);
    return [[key, Object.fromEntries(variables)]];
  });
  return encodeJson(Object.fromEntries(entries));
}

function commonOf({ inputs, streams, parallelism, config }: ComponentSpec): ComponentCommon {
  return {
    inputs: new Map(
      inputs.map(({ from, stream, grouping }) => [{ componentId: from, streamId: stream }, groupingOf(grouping)]),
    ),
    streams: new Map(streams.map(({ id, fields, direct }) => [id, { output_fields: fields, direct }])),
    parallelism_hint: parallelism,
    json_conf: toJsonConf(config),
  };
}

function groupingOf(grouping: GroupingSpec): Grouping {
  switch (grouping.type) {
    case "fields":
      return { fields: grouping.fields };
    case "global":
      return { fields: [] };
    case "partial-key":
      return { custom_object: PARTIAL_KEY };
    case "shuffle":
      return { shuffle: {} };
    case "local-or-shuffle":
      return { local_or_shuffle: {} };
    case "none":
      return { none: {} };
    case "all":
      return { all: {} };
    case "direct":
    case "custom":
      throw new RangeError(`a ${grouping.type} grouping should have been refused as an obstacle`);
  }
}
