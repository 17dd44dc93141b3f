import { Conductor } from "../engine/conductor.ts";
import { together } from "../engine/directive.ts";
import { Ending } from "../engine/ending.ts";
import type { TopologySpec } from "../topology/spec.ts";
import type { Access } from "../transport/access.ts";
import { Member } from "../transport/member.ts";
import type { Roster } from "../transport/roster.ts";
import { tcpDial } from "../transport/tcp.ts";
import { systemClock } from "./system-clock.ts";

export interface DrainOptions {
  readonly spec: TopologySpec;
  readonly roster: Roster;
  readonly access: Access;
  /** Aborting it gives up, and leaves the workers as they are. */
  readonly signal?: AbortSignal | undefined;
}

/** Brings a run's workers to rest, and closes their tasks. It can be repeated from the start. */
export async function drainWorkers({ spec, roster, access, signal }: DrainOptions): Promise<void> {
  const shared = { spec, run: roster.run, clock: systemClock, dial: tcpDial(access) };
  const members = roster.seats.flatMap(({ address }) =>
    address ? [new Member({ ...shared, address: () => address })] : [],
  );
  if (members.length === 0 || signal?.aborted) return;
  const ending = new Ending();
  const leave = () => {
    ending.abort(new Error("given up"));
    for (const member of members) member.leave();
  };
  signal?.addEventListener("abort", leave);
  await new Conductor(spec, together(members.map(({ follow }) => follow)), systemClock, ending).stop();
  signal?.removeEventListener("abort", leave);
  leave();
}
