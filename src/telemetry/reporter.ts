import type { Clock } from "../engine/clock.ts";
import type { TaskFigures } from "../engine/insight/figures.ts";
import type { Insight } from "../engine/insight/insight.ts";
import type { Task } from "../engine/task.ts";
import type { Consumer } from "./consumer.ts";
import { filterOf, pointsOf } from "./points.ts";

/** Hands each consumer what this worker's tasks have done since it last did. */
export class Reporter {
  readonly #topology: string;
  readonly #insight: Insight;
  readonly #consumers: readonly Consumer[];
  readonly #clock: Clock;
  #last: { readonly atMs: number; readonly figures: readonly TaskFigures[] };
  #handedOver: Promise<unknown> = Promise.resolve();

  constructor(topology: string, insight: Insight, consumers: readonly Consumer[], clock: Clock) {
    this.#topology = topology;
    this.#insight = insight;
    this.#consumers = consumers;
    this.#clock = clock;
    this.#last = this.#read();
  }

  /** Resolves once the consumers have taken this report, and the one before. */
  report(): Promise<unknown> {
    const [before, now] = [this.#last, this.#read()];
    this.#last = now;
    const periodMs = now.atMs - before.atMs;
    const header = { topology: this.#topology, timeMs: Date.now(), periodMs: Math.round(periodMs) };
    const filters = this.#consumers.map((consumer) => [consumer, filterOf(consumer.filter)] as const);
    const calls = now.figures.flatMap((figures, index) => {
      const all = pointsOf(figures, before.figures[index] as TaskFigures, periodMs);
      const { log } = this.#insight.tasks[index] as Task;
      return filters.map(([consumer, isWanted]) => {
        const [{ component, task }, points] = [figures, all.filter(isWanted)];
        return points.length > 0 ? consumer.take({ ...header, component, task, points }, log) : undefined;
      });
    });
    const earlier = this.#handedOver;
    this.#handedOver = Promise.all(calls);
    return Promise.all([earlier, this.#handedOver]);
  }

  #read() {
    return { atMs: this.#clock.now(), figures: this.#insight.figures() };
  }
}
