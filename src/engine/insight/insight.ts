import { BoltTask } from "../bolt-task.ts";
import type { Clock } from "../clock.ts";
import { SpoutTask } from "../spout-task.ts";
import type { Task } from "../task.ts";
import type { TaskFigures } from "./figures.ts";
import type { Failure, FailureCount, Span, Tapped } from "./findings.ts";
import { type TapQuery, tap } from "./tap.ts";
import type { Tracer } from "./tracer.ts";

export interface FailuresQuery {
  /** How many of the latest to give, for each spout task. */
  readonly limit: number;
  readonly messageId?: string | undefined;
}

export interface FailuresFound {
  readonly recent: readonly Failure[];
  readonly counts: readonly FailureCount[];
}

/** What one engine can tell of its tasks, while it runs and after. */
export class Insight {
  readonly tasks: readonly Task[];
  readonly tracer: Tracer | undefined;
  readonly #clock: Clock;

  constructor(tasks: readonly Task[], clock: Clock, tracer: Tracer | undefined) {
    this.tasks = tasks;
    this.tracer = tracer;
    this.#clock = clock;
  }

  figures(): TaskFigures[] {
    return this.tasks.map(figuresOf);
  }

  spans(trace?: string): readonly Span[] {
    return this.tracer?.spans(trace) ?? [];
  }

  failures({ limit, messageId }: FailuresQuery): FailuresFound {
    const logs = this.tasks.filter((task) => task instanceof SpoutTask).map(({ failures }) => failures);
    const isWanted = (failure: Failure) => messageId === undefined || failure.messageId === messageId;
    return {
      recent: limit === 0 ? [] : logs.flatMap(({ recent }) => recent.filter(isWanted).slice(-limit)),
      counts: logs.flatMap(({ counts }) => counts),
    };
  }

  tap(query: TapQuery): Promise<Tapped[]> {
    const tasks = this.tasks.filter(({ component }) => component.id === query.component);
    return tap(tasks, query, this.#clock);
  }
}

function figuresOf(task: Task): TaskFigures {
  const { id, component, state, meter, outlets, backlog } = task;
  const { lost: _, ...counters } = task.counters;
  const outputs = outlets.all.map(({ origin: { stream }, emitted, transferred }) => ({ stream, emitted, transferred }));
  const isBolt = task instanceof BoltTask;
  return {
    ...{ task: id, component: component.id, role: component.role, state, ...counters },
    transferred: outputs.reduce((sum, { transferred }) => sum + transferred, 0),
    timedOut: task instanceof SpoutTask ? task.timedOut : 0,
    backlog: backlog + (isBolt ? task.unsettled : 0),
    ...{ busyMs: meter.busyMs, threadMs: meter.threadMs, behindMs: meter.behindMs, blockedMs: meter.blockedMs },
    ...{ latency: meter.latency.read(), executeLatency: meter.executeLatency.read() },
    ...{ outputs, inputs: isBolt ? task.intake.read() : [], pids: [...meter.pids] },
    metrics: task.metrics.read(),
  };
}
