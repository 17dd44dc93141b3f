// Nimbus runs none of a topology's code, so these checks are all that stands between a client and the records.
import { isConnectionKey } from "../../storm/nimbus/connection-keys.ts";
import { declared, type RebalanceOptions } from "../../storm/nimbus/service.ts";
import { withCurrentNames } from "../../storm/storm-conf.ts";
import { checkPinnedInput } from "../../topology/checks/local-input.ts";
import { describe } from "../../topology/describe.ts";
import { InvalidTopologyError, refuse } from "../../topology/problem.ts";
import { settingsOf } from "../../topology/settings.ts";
import type { ComponentSpec, ConfigSpec, TopologySpec } from "../../topology/spec.ts";
import { decodeConfig, decodeSpec, encodeSpec } from "../../topology/spec-text.ts";
import { suggest } from "../../topology/suggest.ts";
import { taskCount } from "../../topology/task-layout.ts";
import { validate } from "../../topology/validate.ts";
import { encodeRecord } from "../state/codec.ts";
import { MAX_COMMIT_BYTES } from "../store/store.ts";

/** One commit may hold a spec three times over, and the seats. */
const MAX_STORED_BYTES = MAX_COMMIT_BYTES / 5;
const MAX_NAME_LENGTH = 128;

/** As in Storm. It also becomes the name of a folder. */
export function isWellFormedName(name: string): boolean {
  return /^[^/.:\\\p{Cc}]+$/u.test(name) && new TextEncoder().encode(name).length <= MAX_NAME_LENGTH;
}

/** The spec that `read` gives, fit to be stored. Whatever is wrong is thrown as Thrift's InvalidTopologyException. */
export function admit(read: () => TopologySpec, defaults: ConfigSpec = {}): TopologySpec {
  try {
    const sent = read();
    if (!isWellFormedName(sent.name)) {
      refuse(
        `a name has 1 to ${MAX_NAME_LENGTH} bytes, without / . : and \\, and this is ${describe(sent.name)}.`,
        undefined,
      );
    }
    const spec = { ...sent, config: { ...defaults, ...withoutAccess(withCurrentNames(sent.config)) } };
    const problems = problemsOf(spec);
    if (problems.length > 0) throw new InvalidTopologyError(problems);
    for (const { message } of checkPinnedInput(spec)) refuse(message, undefined);
    const bytes = encodeRecord(encodeSpec(spec)).length;
    if (bytes <= MAX_STORED_BYTES) return spec;
    return refuse(
      `it takes ${bytes} bytes in ZooKeeper, and the limit is ${MAX_STORED_BYTES}. Move data from its config into the jar.`,
      undefined,
    );
  } catch (error) {
    const { message } = error as Error;
    throw declared(
      "InvalidTopologyException",
      error instanceof InvalidTopologyError ? message : `it cannot be read: ${message}`,
    );
  }
}

/** Storm's clients may send the whole of their `storm.yaml`, credentials included. */
export function withoutAccess(config: ConfigSpec): ConfigSpec {
  return Object.fromEntries(
    Object.entries(config).filter(([key]) => !isConnectionKey(key) && !key.startsWith("storm.zookeeper.")),
  );
}

/** As in Storm, every task keeps its id. */
export function rebalancedSpec(text: string, options: RebalanceOptions): string {
  const { num_workers, num_executors = new Map<string, number>(), topology_conf_overrides = "{}" } = options;
  const spec = decodeSpec(text);
  const settings = settingsOf(spec.config);
  const resized = (component: ComponentSpec): ComponentSpec => {
    const parallelism = num_executors.get(component.id);
    if (parallelism === undefined) return component;
    return { ...component, parallelism, config: { ...component.config, "topology.tasks": taskCount(spec, component) } };
  };
  const changed = admit(() => {
    const ids = spec.components.map(({ id }) => id);
    const unknown = [...num_executors.keys()].find((id) => !ids.includes(id));
    if (unknown !== undefined) refuse(`it has no component ${describe(unknown)}. ${suggest(unknown, ids)}`, undefined);
    const config = {
      ...spec.config,
      "topology.acker.executors": settings["topology.acker.executors"] ?? settings["topology.workers"],
      ...decodeConfig(topology_conf_overrides),
      ...(num_workers !== undefined && { "topology.workers": num_workers }),
    };
    return { ...spec, config, components: spec.components.map(resized) };
  });
  return encodeSpec(changed);
}

/** Native code is taken on trust. The workers check it. */
function problemsOf(spec: TopologySpec) {
  const custom = spec.components.flatMap(({ inputs }) =>
    inputs.flatMap(({ grouping }) => (grouping.type === "custom" ? [grouping.name] : [])),
  );
  return validate({
    spec,
    natives: new Map(),
    unreadable: new Set(spec.components.flatMap(({ id, shell }) => (shell ? [] : [id]))),
    groupings: new Map(custom.map((name) => [name, () => () => []])),
    problems: [],
    locate: () => undefined,
  });
}
