/** In order. An engine never goes back to an earlier one. */
export const STAGES = ["starting", "running", "running-out", "retiring", "cut-off"] as const;
export type Stage = (typeof STAGES)[number];

/** The state that an engine is to be in. It is no event, so it can be repeated, and a new worker catches up with it. */
export interface Directive {
  readonly stage: Stage;
  /** While running: leaves the spouts inactive. */
  readonly inactive?: boolean | undefined;
  /** How many components, in graph order, are to be closed. */
  readonly closed?: number;
  /** Every spout has finished, and all that they emitted has been worked through. */
  readonly inputEnded?: boolean;
  /** How many components, in graph order, have had the last of that input. */
  readonly exhausted?: number;
  /** Nothing has moved for long, so a task that is in an async call should say so. */
  readonly overdue?: boolean;
}

/** How an engine's tasks stand, or those of several engines together. */
export interface Survey {
  readonly started: boolean;
  /** Every spout has been activated once, or has finished. */
  readonly proven: boolean;
  readonly finished: boolean;
  /** No spout is starting, or waiting for a verdict. */
  readonly resting: boolean;
  /** No spout has a tree open; or none whose trees have a timeout. */
  readonly settled: boolean;
  readonly boundedSettled: boolean;
  /** Nothing is queued or under way. Only from `running-out` on, since finding out costs each child a heartbeat. */
  readonly idle: boolean;
  /** Some task may yet hand back work that it holds; is starting with work waiting; is in an async call. */
  readonly lingering: boolean;
  readonly loading: boolean;
  readonly awaiting: boolean;
  readonly emitted: number;
  /** Rises with every movement of a tuple. */
  readonly progress: number;
}

/** Directs one engine, or all of a topology's. Resolves once the components that are to be closed are. */
export type Crew = (directive: Directive) => Promise<Survey>;

/** What is assumed of a worker that does not answer. */
export const UNKNOWN: Survey = {
  ...{ started: false, proven: false, finished: false, resting: false, settled: false, boundedSettled: false },
  ...{ idle: false, lingering: false, loading: false, awaiting: false, emitted: 0, progress: 0 },
};

/** One crew of several. A tuple may cross from a worker not yet asked to one that was, so `idle` takes two still rounds. */
export function together(members: readonly Crew[]): Crew {
  const round = async (directive: Directive) =>
    (await Promise.all(members.map((member) => member(directive)))).reduce(merge);
  return async (directive) => {
    const first = await round(directive);
    if (!first.idle) return first;
    const second = await round(directive);
    return { ...second, idle: second.idle && second.progress === first.progress };
  };
}

function merge(a: Survey, b: Survey): Survey {
  return {
    started: a.started && b.started,
    proven: a.proven && b.proven,
    finished: a.finished && b.finished,
    resting: a.resting && b.resting,
    settled: a.settled && b.settled,
    boundedSettled: a.boundedSettled && b.boundedSettled,
    idle: a.idle && b.idle,
    lingering: a.lingering || b.lingering,
    loading: a.loading || b.loading,
    awaiting: a.awaiting || b.awaiting,
    emitted: a.emitted + b.emitted,
    progress: a.progress + b.progress,
  };
}
