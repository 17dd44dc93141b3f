import { join } from "node:path";
import { ExplainedError, StartError } from "../../engine/errors.ts";
import type { LogSink } from "../../engine/log.ts";
import { formatAddress } from "../../storm/nimbus/settings.ts";
import type { ClusterState } from "../state/cluster-state.ts";
import { Bell } from "../store/bell.ts";
import { ignoring } from "../store/store.ts";
import { CodeStore } from "./code-store.ts";
import { Inbox } from "./inbox.ts";
import { Leader } from "./leader.ts";
import type { NimbusConfig } from "./nimbus-config.ts";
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

/** Resolves once it listens. Rejects with an `ExplainedError` if it cannot. */
export async function startNimbus(config: NimbusConfig, state: ClusterState, log: LogSink): Promise<RunningNimbus> {
  const stopping = new AbortController();
  const { signal } = stopping;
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

  const lead = async (fenced: ClusterState, term: AbortSignal) => {
    leader = new Leader(fenced, config, log);
    log({ level: "info", message: "this Nimbus leads" });
    await leader.run(term).finally(() => {
      leader = undefined;
      log({ level: "info", message: "this Nimbus no longer leads" });
    });
  };
  // It copies what it can before it stands. It stands even if some jar is lost, or nobody could kill that topology.
  const upkeep = keepUp(parts, signal, () => state.campaign(self, lead, signal));
  const duties = [state.nimbuses.announce(formatAddress(self), self, signal), upkeep.copying, upkeep.afterwards];
  const ended = Promise.all(duties)
    .then(() => {})
    .finally(async () => {
      stopping.abort();
      await Promise.allSettled([...duties, server.close()]);
    });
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

/** Copies and cleans until `signal` aborts, and starts `next` once it has been through that for the first time. */
function keepUp({ state, inbox, replicator }: NimbusParts, signal: AbortSignal, next: () => Promise<void>) {
  const bell = new Bell();
  const unwatch = state.storms.watch(bell.ring);
  const pass = async () => {
    await inbox.sweep();
    return replicator.catchUp().then(() => true, ignoring("unreachable"));
  };
  const first = (async () => {
    while (!signal.aborted && !(await pass())) await bell.wait(UPKEEP_MS, signal);
  })();
  const again = async () => {
    for (await bell.wait(UPKEEP_MS, signal); !signal.aborted; await bell.wait(UPKEEP_MS, signal)) await pass();
  };
  return { copying: first.then(again).finally(unwatch), afterwards: first.then(next) };
}
