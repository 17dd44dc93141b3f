import { describe, nameOf } from "../../topology/describe.ts";
import { InvalidTopologyError } from "../../topology/problem.ts";
import { type ComponentSpec, type GroupingSpec, SPEC_VERSION, type TopologySpec } from "../../topology/spec.ts";
import { decodeConfig } from "../../topology/spec-text.ts";
import {
  type ComponentCommon,
  type ComponentObject,
  type Grouping,
  PARTIAL_KEY_CLASS,
  type StormTopology,
} from "./topology-structs.ts";

/** What one of Storm's clients submitted, as a spec that is yet to be validated. Throws if any of it is Java. */
export function fromThrift(name: string, jsonConf: string, topology: StormTopology): TopologySpec {
  const java: string[] = topology.worker_hooks?.length ? ["a worker hook is a serialized Java object"] : [];
  const fieldsOf = (id: string, stream: string) =>
    (topology.spouts.get(id) ?? topology.bolts.get(id))?.common.streams.get(stream)?.output_fields ?? [];
  const convert = (
    id: string,
    role: ComponentSpec["role"],
    { shell, java_object }: ComponentObject,
    common: ComponentCommon,
  ): ComponentSpec => {
    const owner = nameOf({ id, role });
    if (!shell) java.push(`${owner} is ${javaThing(java_object)}`);
    const inputs = [...common.inputs].map(([{ componentId: from, streamId: stream }, sent]) => {
      const grouping = groupingOf(sent, fieldsOf(from, stream));
      if (!grouping) java.push(`${owner} groups the tuples of ${describe(from)} by ${javaThing(sent.custom_object)}`);
      return { from, stream, grouping: grouping as GroupingSpec };
    });
    return {
      id,
      role,
      // The script is one argument, as on Storm.
      shell: shell && { command: [shell.execution_command, ...(shell.script === "" ? [] : [shell.script])], env: {} },
      streams: [...common.streams].map(([id, { output_fields, direct }]) => ({ id, fields: output_fields, direct })),
      inputs,
      parallelism: common.parallelism_hint ?? 1,
      config: decodeConfig(common.json_conf || "{}"),
    };
  };
  const components = [
    ...[...topology.spouts].map(([id, { spout_object, common }]) => convert(id, "spout", spout_object, common)),
    ...[...topology.bolts].map(([id, { bolt_object, common }]) => convert(id, "bolt", bolt_object, common)),
  ];
  if (java.length === 0) return { version: SPEC_VERSION, name, config: decodeConfig(jsonConf), components };
  const fix = 'Shamal has no JVM. If these only wrap scripts, as in a Flux file, send the jar with "shamal submit".';
  throw new InvalidTopologyError([...java.map((what) => `${what}.`), fix].map((message) => ({ message })));
}

function javaThing(object: { readonly full_class_name: string } | undefined): string {
  return object ? `the Java class ${describe(object.full_class_name)}` : "a serialized Java object";
}

/** Undefined for one that only Java can do. */
function groupingOf(grouping: Grouping, sourceFields: readonly string[]): GroupingSpec | undefined {
  const { fields, custom_object: custom } = grouping;
  if (fields) return fields.length === 0 ? { type: "global" } : { type: "fields", fields };
  if (custom?.full_class_name === PARTIAL_KEY_CLASS && custom.args_list.length === 0) {
    return { type: "partial-key", fields: sourceFields.slice(0, 1) };
  }
  if (grouping.local_or_shuffle) return { type: "local-or-shuffle" };
  const type = (["shuffle", "all", "none", "direct"] as const).find((each) => grouping[each]);
  return type && { type };
}
