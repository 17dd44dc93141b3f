import { join } from "node:path";
import { ExplainedError, StartError } from "../../engine/errors.ts";
import type { LogSink } from "../../engine/log.ts";
import { formatAddress } from "../../thrift/address.ts";
import type { ClusterState } from "../state/cluster-state.ts";
import { Bell } from "../store/bell.ts";
import { ignoring } from "../store/store.ts";
import { together } from "../together.ts";
import { CodeStore } from "./code-store.ts";
import { Inbox } from "./inbox.ts";
import { Leader } from "./leader.ts";
import type { NimbusConfig } from "./nimbus-config.ts";
import { Outages } from "./outages.ts";
import type { NimbusParts } from "./parts.ts";
import { Replicator } from "./replicator.ts";
import { serve } from "./serve.ts";
import { isSameNimbus } from "./summaries.ts";

const UPKEEP_MS = 5000;

export interface RunningNimbus {
  /** Resolves after `stop`, and rejects if an error ends it sooner. */
  readonly ended: Promise<void>;
  /** Gives up the lead and stops listening. The store is the caller's to close. Topologies run on. */
  stop(): Promise<void>;
}

/** Resolves once it listens. Rejects with an `ExplainedError` if it cannot. Aborting `stopped` is as `stop`. */
export async function startNimbus(
  config: NimbusConfig,
  state: ClusterState,
  log: LogSink,
  stopped?: AbortSignal,
): Promise<RunningNimbus> {
  const stopping = new AbortController();
  const signal = AbortSignal.any([stopping.signal, ...(stopped ? [stopped] : [])]);
  const self = { host: config.host, port: config.port, startedMs: Date.now() };
  const { inbox, code } = openFolders(config);
  const replicator = new Replicator({ self, state, code, access: config.access, log, signal });
  let leader: Leader | undefined;
  const parts: NimbusParts = {
    ...{ config, self, state, inbox, code, replicator, log },
    async leader() {
      if (leader) return leader;
      const other = await state.leader();
      const where =
        other && !isSameNimbus(self, other) ? `the leader is ${formatAddress(other)}` : "a leader is being chosen";
      throw new ExplainedError(`it is a standby, and ${where}. If the leader has just died, try again shortly`);
    },
  };
  const server = await serve(parts);
  log({ level: "info", message: `Nimbus listens on ${formatAddress({ host: config.bind, port: config.port })}` });

  const outages = new Outages(state.store, config.zookeeper.sessionTimeoutMs);
  const lead = async (fenced: ClusterState, term: AbortSignal) => {
    leader = new Leader(fenced, { config, log, outages });
    log({ level: "info", message: "this Nimbus leads" });
    await leader.run(term).finally(() => {
      leader = undefined;
      log({ level: "info", message: "this Nimbus no longer leads" });
    });
  };
  // It copies what it can before it stands. It stands even if some jar is lost, or nobody could kill that topology.
  const work = async (signal: AbortSignal) => {
    await keepUp(parts, signal, { once: true });
    await together(signal, [(each) => keepUp(parts, each), (each) => state.campaign(self, lead, each)]);
  };
  const ended = together(signal, [(each) => state.nimbuses.announce(formatAddress(self), self, each), work]).finally(
    () => {
      stopping.abort();
      outages.close();
      return server.close();
    },
  );
  return {
    ended,
    stop() {
      stopping.abort();
      return ended;
    },
  };
}

function openFolders({ localDir, uploadLifeMs, access }: NimbusConfig) {
  const folder = join(localDir, "nimbus");
  try {
    return { inbox: new Inbox(join(folder, "inbox"), uploadLifeMs), code: new CodeStore(join(folder, "code"), access) };
  } catch (error) {
    throw new StartError(`cannot make ${folder} (${(error as NodeJS.ErrnoException).code}). Check storm.local.dir.`);
  }
}

/** Copies and cleans until `signal` aborts, or with `once` until it has been through that with ZooKeeper in reach. */
async function keepUp(
  { state, inbox, replicator }: NimbusParts,
  signal: AbortSignal,
  { once = false } = {},
): Promise<void> {
  const bell = new Bell();
  const unwatch = state.storms.watch(bell.ring);
  try {
    while (!signal.aborted) {
      await inbox.sweep();
      if ((await replicator.catchUp().then(() => true, ignoring("unreachable"))) && once) return;
      await bell.wait(UPKEEP_MS, signal);
    }
  } finally {
    unwatch();
  }
}
