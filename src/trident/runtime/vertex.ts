import { isPromise } from "../../engine/task.ts";
import type { Step } from "../graph.ts";
import {
  type Header,
  NO_ROWS,
  type Operator,
  type Outcome,
  type Rows,
  type Scope,
  type Stage,
} from "../operators/operator.ts";
import type { Load } from "./load.ts";
import type { Link } from "./sender.ts";

/** What a step needs of the attempt that it is part of. */
export interface Attempt {
  readonly batch: Header;
  readonly isAbandoned: boolean;
  fail(error: unknown, step: Step): void;
  finished(step: Step): void;
}

/** One step in one attempt. It ends its outputs once its inputs have ended and all its calls have settled. */
export class Vertex implements Scope {
  readonly outputs: Link[] = [];
  readonly isWatched: boolean;
  readonly #step: Step;
  readonly #attempt: Attempt;
  readonly #load: Load;
  readonly #stage: Stage;
  #openInputs: number;
  /** Resolves when the results of every call so far have been handed on. Undefined until a call is async. */
  #delivered: Promise<void> | undefined;

  constructor(step: Step, operator: Operator, attempt: Attempt, load: Load, isWatched: boolean) {
    this.isWatched = isWatched;
    this.#step = step;
    this.#attempt = attempt;
    this.#load = load;
    this.#openInputs = Math.max(1, step.inputs.length);
    this.#stage = operator.stage(this);
  }

  get batch(): Header {
    return this.#attempt.batch;
  }

  get isAbandoned(): boolean {
    return this.#attempt.isAbandoned;
  }

  /** The way in by the edge with this index. */
  input(index: number): Link {
    return {
      push: (rows) => {
        if (rows.length > 0) this.#call(() => this.#stage.take(rows, index), this.#step.inputs.length > 0);
      },
      end: () => {
        if (--this.#openInputs === 0) this.#afterCalls(() => this.#finish());
      },
    };
  }

  emit(rows: Rows): void {
    this.#guard(() => {
      for (const output of this.outputs) output.push(rows);
    });
  }

  ready(): Promise<void> {
    return this.#load.ready();
  }

  #finish(): void {
    this.#call(() => this.#stage.finish?.() ?? NO_ROWS, false);
    this.#afterCalls(() => {
      for (const output of this.outputs) output.end();
      this.#attempt.finished(this.#step);
    });
  }

  #call(work: () => Outcome, holdsRows: boolean): void {
    this.#guard(() => {
      const outcome = work();
      if (!isPromise(outcome) && this.#delivered === undefined) return this.emit(outcome as Rows);
      const rows = Promise.resolve(outcome).catch((error) => {
        this.#attempt.fail(error, this.#step);
        return NO_ROWS;
      });
      const before = this.#delivered;
      this.#delivered = (before ? before.then(() => rows) : rows).then((results) => this.emit(results));
      if (holdsRows) this.#load.add(this.#delivered);
    });
  }

  #afterCalls(work: () => void): void {
    if (this.#delivered === undefined) this.#guard(work);
    else void this.#delivered.then(() => this.#guard(work));
  }

  #guard(work: () => void): void {
    if (this.#attempt.isAbandoned) return;
    try {
      work();
    } catch (error) {
      this.#attempt.fail(error, this.#step);
    }
  }
}
