import type { TaskFigures } from "../../engine/insight/figures.ts";
import type { ProcessUsage } from "../../observe/inquiry.ts";
import { executorsOf } from "../../placement/divide.ts";
import { describeGrouping } from "../../topology/mermaid.ts";
import { configOf } from "../../topology/settings.ts";
import type { ComponentSpec } from "../../topology/spec.ts";
import { configView, maskedCommand } from "../config-view.ts";
import { sumOf } from "../monitor/arithmetic.ts";
import type { History } from "../monitor/history.ts";
import { pulseOf, type Stretch } from "../monitor/pulse.ts";
import type { Reading } from "../readings.ts";
import type * as View from "../views.ts";
import { bottleneckOf } from "./bottleneck.ts";
import { componentIn } from "./names.ts";

/** What "now" means: long enough for a steady figure, and short enough to show a change. */
const NOW_SECS = 5;

/** One reading, arranged for the pages. */
export class Board {
  readonly #reading: Reading;
  readonly #history: History;
  readonly #lately: Stretch;
  readonly #executors: ReturnType<typeof executorsOf>;

  constructor(reading: Reading, history: History) {
    this.#reading = reading;
    this.#history = history;
    this.#lately = history.lately(reading, NOW_SECS);
    this.#executors = executorsOf(reading.layout.spec);
  }

  topology(): Omit<View.TopologyView, "actions" | "causes"> {
    const { run, spec, places, logLevels, ...brief } = this.#reading.layout;
    return {
      ...brief,
      components: spec.components.map((component) => this.#component(component)),
      edges: spec.components.flatMap((component) => this.#edgesTo(component)),
      bottleneck: this.#bottleneck(),
      now: this.#figures(({ role }) => role === "spout").now,
      history: this.#history.chartOf(undefined),
      workers: places.map(({ name, tasks, address }, seat) => {
        const { answer, trouble } = this.#reading.workers[seat] ?? {};
        const living = answer && {
          uptimeSecs: Math.floor(answer.uptimeMs / 1000),
          process: this.#process(answer.process),
        };
        return { name, ...address, taskCount: tasks.length, ...living, trouble };
      }),
      config: configView(configOf(spec)),
    };
  }

  component(id: string, task: number | undefined): View.ComponentDetail {
    const { layout } = this.#reading;
    const component = componentIn(layout, id);
    return {
      ...this.#component(component),
      history: this.#history.chartOf(task ?? id),
      tasks: this.#tasksOf(component).map((each) => this.#task(each)),
      errors: layout.errors.filter((error) => error.component === id),
      config: configView(configOf(layout.spec, component)),
    };
  }

  #bottleneck(): View.TopologyView["bottleneck"] {
    const { layout } = this.#reading;
    return layout.status === "ENDED" ? undefined : bottleneckOf(this.#lately, layout);
  }

  #component(component: ComponentSpec): View.ComponentView {
    const { id, role, shell, streams } = component;
    return {
      ...{ id, role, command: shell && maskedCommand(shell.command) },
      ...{ executorCount: this.#executors.get(component)?.length ?? 0, taskCount: this.#tasksOf(component).length },
      streams: streams.map(({ id, fields }) => ({ id, fields })),
      ...this.#figures((task) => task.component === id),
      lastError: this.#reading.layout.errors.find((error) => error.component === id),
    };
  }

  #task(task: number): View.TaskView {
    const { layout, workers, tasks } = this.#reading;
    const seat = layout.places.findIndex((place) => place.tasks.includes(task));
    const [answer, figures] = [workers[seat]?.answer, tasks.find((each) => each.task === task)];
    const children = answer?.children.filter(({ pid }) => figures?.pids.includes(pid)) ?? [];
    return {
      ...{ task, worker: layout.places[seat]?.name ?? "", state: (answer && figures?.state) ?? "unknown" },
      ...this.#figures((each) => each.task === task),
      children: children.map((child) => this.#process(child)),
      metrics: figures?.metrics ?? [],
    };
  }

  #edgesTo({ id, inputs }: ComponentSpec): View.EdgeView[] {
    const { tasks, elapsedMs } = this.#lately;
    const own = tasks.filter(({ component }) => component === id);
    return inputs.map(({ from, stream, grouping }, index) => {
      const taken = own.reduce((sum, task) => sum + (task.inputs[index]?.executed ?? 0), 0);
      return { from, to: id, stream, grouping: describeGrouping(grouping), rate: (1000 * taken) / elapsedMs };
    });
  }

  #figures(isOwn: (task: TaskFigures) => boolean): { now: View.Pulse; totals: View.Totals } {
    const { executed, emitted, acked, failed, timedOut, restarts } = sumOf(this.#reading.tasks.filter(isOwn));
    return {
      now: pulseOf({ ...this.#lately, tasks: this.#lately.tasks.filter(isOwn) }, this.#reading.timeMs),
      totals: { executed, emitted, acked, failed, timedOut, restarts },
    };
  }

  #tasksOf(component: ComponentSpec): number[] {
    return this.#executors.get(component)?.flatMap(({ tasks }) => tasks) ?? [];
  }

  #process(usage: ProcessUsage): View.ProcessView {
    return { pid: usage.pid, rssBytes: usage.rssBytes, cpu: this.#history.cpuOf(usage, this.#reading, NOW_SECS) };
  }
}
