import { ExplainedError } from "../../engine/errors.ts";
import { fromThrift } from "../../storm/nimbus/from-thrift.ts";
import type { NimbusHandlers } from "../../storm/nimbus/gate.ts";
import { isLoopback } from "../../thrift/address.ts";
import type { Peer } from "../../thrift/server.ts";
import { decodeSpec } from "../../topology/spec-text.ts";
import { encodeJson } from "../../values/json-encode.ts";
import type { StormRecord } from "../state/records.ts";
import { isWellFormedName } from "./admission.ts";
import { killed, rebalanced, withLogLevels, withStatus } from "./changes.ts";
import { layoutOf } from "./layout.ts";
import type { NimbusParts } from "./parts.ts";
import { progressOf } from "./preparation.ts";
import { find, type Reference, readMachines, readTopologies, readTopology } from "./snapshot.ts";
import { accept } from "./submissions.ts";
import { clusterSummary, nimbusSummary, topologySummary } from "./summaries.ts";
import { topologyInfo } from "./topology-info.ts";

const ERRORS_EACH = { ALL: Number.POSITIVE_INFINITY, ONE: 1, NONE: 0 };

/** Storm's API, for one connection. A standby answers questions, and refuses changes. */
export function handlersFor(peer: Peer, parts: NimbusParts): NimbusHandlers {
  const { config, self, state, inbox, code, replicator, log } = parts;
  const change = async (reference: Reference, done: string, apply: (storm: StormRecord) => StormRecord) =>
    (await parts.leader()).command(async (fenced) => {
      const { id, storm } = await readTopology(fenced, reference);
      await fenced.storms.put(id, apply(storm));
      log({ level: "info", message: `${storm.name} was ${done} from ${peer.host}` });
    });
  const submit: NimbusHandlers["submitTopologyWithOpts"] = async (call) => {
    await accept(parts, {
      location: call.uploadedJarLocation,
      readSpec: () => fromThrift(call.name, call.jsonConf, call.topology),
      inactive: call.options.initial_status === "INACTIVE",
    });
  };
  return {
    async getLeader() {
      const leader = await state.leader();
      if (!leader) throw new ExplainedError("the cluster has no leader yet");
      const summary = nimbusSummary(leader, leader, self);
      // Storm's client goes on to the address in the answer, where it would need the secret.
      return summary.shamal_is_self && isLoopback(peer.host) ? { ...summary, ...peer.dialled } : summary;
    },
    getClusterInfo: () => clusterSummary(state, self),
    getTopologySummaries: async () => (await clusterSummary(state, self)).topologies,
    getNimbusConf: () => {
      const { "topology.environment": _, ...shown } = config.defaults;
      return encodeJson({ ...shown, "nimbus.thrift.port": self.port });
    },
    isTopologyNameAllowed: async ({ name }) => isWellFormedName(name) && !find(await readTopologies(state), { name }),
    getTopologySummaryByName: async ({ name }) =>
      topologySummary(await readTopology(state, { name }), await readMachines(state)),
    getTopologyInfo: async ({ id }) => topologyInfo(state, await readTopology(state, { id })),
    getTopologyInfoByNameWithOpts: async ({ name, options }) =>
      topologyInfo(state, await readTopology(state, { name }), ERRORS_EACH[options.num_err_choice ?? "ALL"]),

    beginFileUpload: () => parts.leader().then(() => inbox.begin()),
    uploadChunk: ({ location, chunk }) => inbox.append(location, chunk),
    finishFileUpload: ({ location }) => inbox.finish(location),
    submitTopology: (call) => submit({ ...call, options: { initial_status: "ACTIVE" } }),
    submitTopologyWithOpts: submit,
    shamalSubmit: ({ name, spec, ...rest }) =>
      accept(parts, { ...rest, readSpec: () => ({ ...decodeSpec(spec), name }) }),
    shamalGetPreparation: async ({ name, ticket }) => progressOf(state, await readTopology(state, { name }), ticket),
    async shamalGetLayout({ name }) {
      const topology = find(await readTopologies(state), { id: name }) ?? (await readTopology(state, { name }));
      return JSON.stringify(await layoutOf(state, topology));
    },
    shamalReadCode: ({ checksum, offset }) => code.read(checksum, offset),
    shamalCopyCode: ({ checksum }) => replicator.obtain(checksum),

    activate: ({ name }) => change({ name }, "activated", (storm) => withStatus(storm, "ACTIVE")),
    deactivate: ({ name }) => change({ name }, "deactivated", (storm) => withStatus(storm, "INACTIVE")),
    rebalance: ({ name, options }) => change({ name }, "rebalanced", (storm) => rebalanced(storm, options)),
    killTopology: ({ name }) => change({ name }, "killed", (storm) => killed(storm)),
    killTopologyWithOpts: ({ name, options }) =>
      change({ name }, "killed", (storm) => killed(storm, options.wait_secs)),
    setLogConfig: ({ id, config: { named_logger_level = new Map() } }) =>
      change({ id }, "given log levels", (storm) => withLogLevels(storm, named_logger_level)),
  };
}
