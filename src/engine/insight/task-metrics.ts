import type { Metrics } from "../../topology/component.ts";
import { describe } from "../../topology/describe.ts";
import type { TaskLog } from "../task-log.ts";
import type { UserMetric } from "./figures.ts";
import { Histogram } from "./histogram.ts";

export type MetricKind = UserMetric["kind"];

export const MAX_METRICS = 256;
const MAX_NAME_LENGTH = 200;

/** 0, then 1, 2.5 and 5 in each decade from a millionth to a billion, which suits seconds, milliseconds and bytes. */
const BOUNDS = [
  0,
  ...Array.from({ length: 15 }, (_, at) => [1, 2.5, 5].map((step) => Number(`${step}e${at - 6}`))).flat(),
  1e9,
];

interface Entry {
  readonly kind: MetricKind;
  readonly histogram: Histogram | undefined;
  value: number;
}

/** The metrics that one task's code reports. They outlive its instances. A mistake is a warning, and fails no tuple. */
export class TaskMetrics implements Metrics {
  readonly count = (name: string, by = 1): void => this.record("counter", name, by);
  readonly gauge = (name: string, value: number): void => this.record("gauge", name, value);
  readonly histogram = (name: string, value: number): void => this.record("histogram", name, value);
  /** Hears of each value that is accepted. */
  onRecord: ((kind: MetricKind, name: string, value: number) => void) | undefined;
  readonly #log: TaskLog;
  readonly #entries = new Map<unknown, Entry>();

  constructor(log: TaskLog) {
    this.#log = log;
  }

  /** Plain JavaScript and children may pass anything. */
  record(kind: MetricKind, name: unknown, given: unknown): void {
    const value = typeof given === "bigint" ? Number(given) : given;
    if (typeof value !== "number" || !Number.isFinite(value) || (kind === "counter" && value < 0)) {
      const rule =
        kind === "counter" ? "a finite number, 0 or more. For what can fall, use a gauge" : "a finite number";
      this.refuse("value", () => `the ${kind} ${describe(name)} was given ${describe(given)}. It takes ${rule}`);
      return;
    }
    const entry = this.#entries.get(name) ?? this.#add(kind, name);
    if (!entry) return;
    if (entry.kind !== kind) {
      this.refuse("kind", () => `${describe(name)} is a ${entry.kind}, and was used as a ${kind}. Rename one of them`);
      return;
    }
    if (entry.histogram) entry.histogram.observe(value);
    else entry.value = kind === "counter" ? entry.value + value : value;
    this.onRecord?.(kind, name as string, value);
  }

  /** Warns of the first mistake of each sort. */
  refuse(sort: string, reason: () => string): void {
    const key = `metric ${sort}`;
    if (!this.#log.hasWarned(key)) this.#log.warnOnce(key, `${reason()}. This call is ignored, as are others like it.`);
  }

  read(): UserMetric[] {
    return [...this.#entries].map(([key, { kind, histogram, value }]) => {
      const name = key as string;
      if (histogram) return { name, kind: "histogram", bounds: histogram.bounds, value: histogram.read() };
      return { name, kind: kind as "counter" | "gauge", value };
    });
  }

  #add(kind: MetricKind, name: unknown): Entry | undefined {
    if (typeof name !== "string" || name === "" || name.length > MAX_NAME_LENGTH) {
      const rule = `It must be text of 1 to ${MAX_NAME_LENGTH} characters`;
      this.refuse("name", () => `the name of a ${kind} is ${describe(name)}. ${rule}`);
      return undefined;
    }
    if (this.#entries.size >= MAX_METRICS) {
      const fix = "Keep the values of tuples out of names";
      this.refuse("limit", () => `the ${kind} ${describe(name)} is past a task's ${MAX_METRICS} metrics. ${fix}`);
      return undefined;
    }
    const entry = { kind, histogram: kind === "histogram" ? new Histogram(BOUNDS) : undefined, value: 0 };
    this.#entries.set(name, entry);
    return entry;
  }
}
