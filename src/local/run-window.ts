import type { Ending } from "../engine/ending.ts";
import type { LogSink } from "../engine/log.ts";
import type { RunSummary } from "../engine/summary.ts";
import type { Ask } from "../observe/inquiry.ts";
import type { Seat } from "../transport/roster.ts";

/** A run on this machine, as its UI sees and steers it. */
export interface RunWindow {
  readonly topologyId: string;
  readonly ending: Ending;
  /** Whether the spouts are to be held. The run follows a change. */
  readonly spouts: { inactive: boolean };
  workers(): readonly (Pick<Seat, "tasks" | "address"> & { readonly ask: Ask })[];
}

export interface Onlooker {
  /** Before any task starts. A rejection ends the run. */
  begin(window: RunWindow): Promise<void>;
  readonly hear: LogSink;
  /** The tasks have closed. Their workers answer until this resolves. A run that threw has no summary. */
  end(summary: RunSummary | undefined): Promise<void>;
}
