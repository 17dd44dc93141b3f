import type { TaskFigures } from "../../engine/insight/figures.ts";
import { type Executor, executorsOf } from "../../placement/divide.ts";
import type { ComponentSpec } from "../../topology/spec.ts";
import type { LogviewerLinks } from "../logs/logviewer-links.ts";
import { pulseOf, type Stretch } from "../monitor/pulse.ts";
import type { Reading, Readings } from "../readings.ts";
import type { Layout, WorkerPlace } from "../site.ts";
import { decimalText, prettyWindow, secsOf, uptimeKeys, WINDOWS } from "./format.ts";
import { emitKeys } from "./tally.ts";

export interface Scope {
  readonly window: string;
  /** Whether components and streams whose ids begin with `__` count. */
  readonly sys: boolean;
}

export type Choice = (task: TaskFigures) => boolean;

/** One reading of a topology, as one request wants to see it. */
export class Survey {
  readonly layout: Layout;
  readonly executors: ReadonlyMap<ComponentSpec, readonly Executor[]>;
  readonly components: readonly ComponentSpec[];
  readonly #reading: Reading;
  readonly #readings: Readings;
  readonly #scope: Scope;
  readonly #links: LogviewerLinks;
  readonly #windows = new Map<string, Stretch>();

  constructor(reading: Reading, readings: Readings, scope: Scope, links: LogviewerLinks) {
    this.layout = reading.layout;
    this.#reading = reading;
    this.#readings = readings;
    this.#scope = scope;
    this.#links = links;
    this.executors = executorsOf(reading.layout.spec);
    this.components = [...this.executors.keys()].filter(({ id }) => this.#shows(id));
  }

  get windowKeys() {
    return { window: this.#scope.window, windowHint: prettyWindow(this.#scope.window) };
  }

  tasks(choice: Choice, window = this.#scope.window): TaskFigures[] {
    return this.#over(window).tasks.filter(choice);
  }

  /** A row for each of Storm's windows. */
  byWindow<Keys>(keysIn: (window: string) => Keys) {
    return WINDOWS.map((window) => ({ window, windowPretty: prettyWindow(window), ...keysIn(window) }));
  }

  /** As in Storm, that of the busiest task in the last ten minutes, whatever the window. */
  capacity(choice: Choice): string {
    const { tasks, elapsedMs } = this.#over(WINDOWS[0]);
    return decimalText(pulseOf({ tasks: tasks.filter(choice), elapsedMs }, this.#reading.timeMs).capacity);
  }

  sizeKeys(component: ComponentSpec) {
    const executors = this.executors.get(component) ?? [];
    return { executors: executors.length, tasks: executors.flatMap(({ tasks }) => tasks).length };
  }

  /** A worker with no address, as in a local run, is at port 0 of localhost. */
  workerKeys(place: WorkerPlace) {
    const uptimeMs = this.#reading.workers[this.layout.places.indexOf(place)]?.answer?.uptimeMs ?? 0;
    const { host = "localhost", port = 0 } = place.address ?? {};
    const workerLogLink = place.supervisor === undefined ? "" : this.logLink(place.address ?? {});
    return { host, port, ...uptimeKeys(uptimeMs / 1000), workerLogLink };
  }

  logLink({ host, port }: { host?: string | undefined; port?: number | undefined }): string {
    return host && port ? this.#links.workerLog(this.layout.id, { host, port }) : "";
  }

  #over(window: string): Stretch {
    const known = this.#windows.get(window);
    if (known) return known;
    const { tasks, elapsedMs } = this.#readings.over(this.#reading, secsOf(window));
    const shown = tasks.filter(({ component }) => this.#shows(component)).map((task) => this.#withShownStreams(task));
    this.#windows.set(window, { tasks: shown, elapsedMs });
    return { tasks: shown, elapsedMs };
  }

  #withShownStreams(task: TaskFigures): TaskFigures {
    const outputs = task.outputs.filter(({ stream }) => this.#shows(stream));
    const inputs = task.inputs.filter(({ stream }) => this.#shows(stream));
    return { ...task, outputs, inputs, ...(outputs.length < task.outputs.length && emitKeys(outputs)) };
  }

  #shows(id: string): boolean {
    return this.#scope.sys || !id.startsWith("__");
  }
}

export function ofComponent({ id }: ComponentSpec): Choice {
  return ({ component }) => component === id;
}
