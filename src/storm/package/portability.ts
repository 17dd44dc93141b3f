import type { Blueprint, SpecPath } from "../../topology/blueprint.ts";
import type { Findings } from "../../topology/checks/finding.ts";
import { LOCAL_INPUT } from "../../topology/checks/local-input.ts";
import { OWN_CONSUMERS } from "../../topology/consumers.ts";
import { describe, nameOf } from "../../topology/describe.ts";
import type { Problem } from "../../topology/problem.ts";
import { parseReference, textsIn } from "../../topology/secret-reference.ts";
import type { ComponentSpec, ConfigSpec, TopologySpec } from "../../topology/spec.ts";
import { toPlain } from "../../values/admit.ts";

const WHOLE_SECONDS = [
  "topology.message.timeout.secs",
  "topology.tick.tuple.freq.secs",
  "topology.subprocess.timeout.secs",
];

/** What Apache Storm cannot run of a valid topology. */
export function obstaclesToStorm({ spec, locate }: Blueprint): Problem[] {
  if (spec.components.some(({ config }) => config["shamal.trident"])) {
    const message = "a Trident topology is not portable: its batches need Shamal's engine. Submit to a Shamal cluster.";
    return [{ message, location: locate([]) }];
  }
  const findings = [
    ...checkName(spec),
    ...checkSecrets(spec),
    ...checkConfig(spec.config, [], ""),
    ...spec.components.flatMap((component, index) => [
      ...checkConfig(component.config, ["components", index], ` of ${nameOf(component)}`),
      ...checkInputs(spec, component, ["components", index]),
    ]),
  ];
  return findings.map(({ path, message }) => ({ message, location: locate(path) }));
}

function* checkName({ name }: TopologySpec): Findings {
  if (!/[/.:\\]/.test(name)) return;
  yield { path: ["name"], message: `Storm refuses the name ${describe(name)}. Rename it without / . : and \\.` };
}

function* checkSecrets(spec: TopologySpec): Findings {
  for (const { text, name, path } of textsIn(spec, parseReference)) {
    const fix = "Have the component read that variable or file itself.";
    yield { path, message: `${name} is ${text}, and Storm neither resolves nor masks a secret. ${fix}` };
  }
}

function* checkConfig(config: ConfigSpec, at: SpecPath, owner: string): Findings {
  for (const [key, exact] of Object.entries(config)) {
    const value = toPlain(exact);
    const [path, is] = [[...at, "config", key], `config "${key}"${owner} is ${describe(exact)}`];
    if (WHOLE_SECONDS.includes(key) && typeof value === "number" && !Number.isInteger(value)) {
      yield { path, message: `${is}, and Storm counts whole seconds. Round it.` };
    } else if (key === "topology.multilang.serializer" && /^(msg|message)pack$/i.test(String(value))) {
      yield { path, message: `${is}, and Storm has no msgpack serializer. Use JSON.` };
    } else if (key.startsWith("shamal.dead.letter.") && value !== null) {
      yield { path, message: `${is}, and Storm sets no poison tuple aside. Remove it.` };
    } else if (key === "shamal.state" && value === true) {
      const fix = "Submit to a Shamal cluster, or have the bolt keep its data in a database.";
      yield { path, message: `the state${owner} is not portable: Storm keeps state only for bolts in Java. ${fix}` };
    } else if (key === "shamal.drpc.function" && value !== null) {
      const fix = "Submit to a Shamal cluster.";
      yield { path, message: `the DRPC function${owner} is not portable: it needs Shamal's DRPC server. ${fix}` };
    } else if (key === "shamal.hooks" && value === true) {
      yield { path, message: `hooks are not portable: they run in Shamal's workers. Add -c ${key}=false.` };
    } else if ((key === OWN_CONSUMERS || key === "shamal.trace.otlp.endpoint") && value !== null) {
      yield { path, message: `config "${key}" needs Shamal's workers. Remove it, or submit to a Shamal cluster.` };
    } else if (key === LOCAL_INPUT) {
      const fix = "Read from a server, or submit to a Shamal cluster.";
      yield {
        path,
        message: `the input${owner} is its machine's ${value}, and Storm's scheduler pins nothing. ${fix}`,
      };
    } else if (key.startsWith("shamal.placement.") && value !== null && value !== false) {
      yield { path, message: `${is}, and Storm's scheduler pins nothing. Remove it, or submit to a Shamal cluster.` };
    }
  }
}

function* checkInputs({ components }: TopologySpec, component: ComponentSpec, at: SpecPath): Findings {
  for (const [index, { from, stream, grouping }] of component.inputs.entries()) {
    const path = [...at, "inputs", index, "grouping"];
    const reads = `${nameOf(component)} reads stream ${describe(stream)} of ${describe(from)}`;
    const [first] = components.find(({ id }) => id === from)?.streams.find(({ id }) => id === stream)?.fields ?? [];
    if (grouping.type === "custom") {
      const fix = "Emit the choice as a field, and group by that.";
      yield { path, message: `${reads} by a custom grouping in TypeScript, which Storm cannot run. ${fix}` };
    } else if (grouping.type === "direct") {
      const fix = "Use a fields grouping, or a stream for each receiver.";
      yield { path, message: `${reads} directly, and a child's direct emit kills a worker of Storm 2.8. ${fix}` };
    } else if (grouping.type === "partial-key" && (grouping.fields.length > 1 || grouping.fields[0] !== first)) {
      const fix = "Put the key first in the stream, as one field.";
      yield { path, message: `${reads} by partial key, which Storm takes from the first field alone. ${fix}` };
    }
  }
}
