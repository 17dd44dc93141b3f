import { AckedRun } from "../../shared/acked-run.ts";
import type { Cursor } from "./cursor.ts";

/** A partition that this task reads, and how far it has got. */
export class Share {
  readonly cursor: Cursor;
  /** Its mark is the offset to commit. */
  readonly run: AckedRun<number>;
  /** The offset at which the input ends. */
  readonly stop: number;
  /** Undefined until this run has committed one. */
  committed: number | undefined;
  readonly #maxUncommitted: number;

  constructor(cursor: Cursor, stop: number, maxUncommitted: number) {
    this.cursor = cursor;
    this.run = new AckedRun(cursor.position);
    this.stop = stop;
    this.#maxUncommitted = maxUncommitted;
  }

  /** Records are read only below this offset. */
  get limit(): number {
    return Math.min(this.stop, (this.committed ?? this.run.mark) + this.#maxUncommitted);
  }

  get isPaused(): boolean {
    return this.cursor.position >= this.limit;
  }
}
