import type { Blueprint } from "../blueprint.ts";
import { describe, nameOf } from "../describe.ts";
import { configOf } from "../settings.ts";
import type { InputSpec } from "../spec.ts";
import { taskCount } from "../task-layout.ts";
import type { Findings } from "./finding.ts";

const SCATTERING: readonly string[] = ["shuffle", "local-or-shuffle", "none", "partial-key"];
const FIX = "Use a fields grouping on the field that holds the key, or a parallelism of 1.";

export function* checkKeyedState({ spec }: Blueprint): Findings {
  for (const [index, component] of spec.components.entries()) {
    const config = configOf(spec, component);
    const [at, name] = [["components", index], nameOf(component)];
    const isByKey = component.inputs.some(({ grouping }) => grouping.type === "fields");
    const isOnDisk = (config["shamal.state.store"] ?? "lmdb") === "lmdb";
    if (config["shamal.state"] === true && config["shamal.placement.each"] === true && isByKey && isOnDisk) {
      const fault = "runs on each supervisor, so its keys would be parted from their state whenever one comes or goes";
      const message = `${name} ${fault}. Remove shamal.placement.each, or keep the state in a store such as Redis.`;
      yield { path: [...at, "config", "shamal.placement.each"], message };
    }
    if (config["shamal.state.keyed"] !== true) continue;
    if (component.role === "spout" || component.shell?.lines) {
      const message = `${name} cannot have state: only a bolt that uses one of Shamal's adapters can. Remove it.`;
      yield { path: [...at, "config", "shamal.state.keyed"], message };
    } else if (config["shamal.state"] !== true) {
      const message = `${name} has "shamal.state.keyed" without "shamal.state". Give it the option "state" instead.`;
      yield { path: [...at, "config", "shamal.state.keyed"], message };
    } else {
      const fault = groupingFault(component.inputs, taskCount(spec, component));
      if (fault) yield { path: [...at, "inputs", fault.input, "grouping"], message: `${name} ${fault.message}` };
    }
  }
}

/** Why these inputs would not bring each key to the task that owns it, as the rest of a sentence about the bolt. */
export function groupingFault(inputs: readonly InputSpec[], tasks: number) {
  const width = keyWidthOf(inputs);
  for (const [input, { from, grouping }] of tasks > 1 ? inputs.entries() : []) {
    const reads = `has state and ${tasks} tasks, but reads from ${describe(from)} by`;
    if (SCATTERING.includes(grouping.type)) {
      return { input, message: `${reads} ${grouping.type} grouping, which sends one key to several tasks. ${FIX}` };
    }
    if (grouping.type === "fields" && grouping.fields?.length !== width) {
      const fix = "Group every input by the same number of fields.";
      return { input, message: `${reads} ${describe(grouping.fields)}, and another input by ${width}. ${fix}` };
    }
  }
  return undefined;
}

/** How many values at the start of a state key decide its partition. */
export function keyWidthOf(inputs: readonly InputSpec[]): number {
  for (const { grouping } of inputs) if (grouping.type === "fields") return grouping.fields?.length || 1;
  return 1;
}
