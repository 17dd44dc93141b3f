import type { TaskFigures } from "../engine/insight/figures.ts";
import type { WorkerFigures } from "../observe/inquiry.ts";
import type { Stretch } from "./monitor/pulse.ts";
import type { Layout, Reply } from "./site.ts";

/** A topology's figures at one time. */
export interface Reading {
  readonly layout: Layout;
  /** Since 1970. */
  readonly timeMs: number;
  /** One for each of the layout's places. */
  readonly workers: readonly Reply<WorkerFigures>[];
  /** Of every task that has been heard from in this run. Its counts go on rising through a restart of its worker. */
  readonly tasks: readonly TaskFigures[];
}

export interface Readings {
  /** Asks the workers now. `reference` is a topology's id or name. */
  read(reference: string): Promise<Reading>;
  /**
   * The tasks of `reading`, with their counts, outputs and inputs over about the last `secs`, and how long that really
   * is. If the topology has not been watched for that long, and for `Infinity`, it is since its workers started.
   */
  over(reading: Reading, secs: number): Stretch;
}
