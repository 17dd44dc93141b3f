import type { TopologySpec } from "../topology/spec.ts";

/** What one component's tasks have done. Ticks are not counted. */
export interface ComponentStats {
  readonly id: string;
  readonly role: "spout" | "bolt";
  readonly tasks: number;
  readonly emitted: number;
  /** Tuples that a bolt has taken from its queue. */
  readonly executed: number;
  /** For a spout, verdicts received; for a bolt, verdicts given. */
  readonly acked: number;
  readonly failed: number;
  /** A spout's tracked tuples without a verdict; a bolt's queued tuples. */
  readonly pending: number;
  readonly restarts: number;
  /** A recent, sampled average: from a spout's emit, or from a bolt's taking a tuple, to the verdict. */
  readonly latencyMs?: number;
}

/** What a run has done so far. */
export interface RunStats {
  readonly elapsedSecs: number;
  readonly components: readonly ComponentStats[];
}

/** What a run did, and how it ended. */
export interface RunSummary extends RunStats {
  /** No error stopped the run, and nothing was lost. */
  readonly clean: boolean;
  /** One sentence for each kind of loss, naming the component and the count. */
  readonly losses: readonly string[];
  /** What stopped the run, if an error did. Its message is complete, and meant for the user. */
  readonly error?: Error;
}

/** One entry for each component, from those of several workers. */
export function mergeStats({ components }: TopologySpec, parts: readonly ComponentStats[]): ComponentStats[] {
  return components.map(({ id, role }) => {
    const own = parts.filter((part) => part.id === id);
    const sum = (key: Exclude<keyof ComponentStats, "id" | "role">) =>
      own.reduce((total, part) => total + (part[key] ?? 0), 0);
    const timed = own.filter(({ latencyMs }) => latencyMs !== undefined).length;
    return {
      ...{ id, role, tasks: sum("tasks"), emitted: sum("emitted"), executed: sum("executed"), acked: sum("acked") },
      ...{ failed: sum("failed"), pending: sum("pending"), restarts: sum("restarts") },
      ...(timed > 0 && { latencyMs: sum("latencyMs") / timed }),
    };
  });
}
