import type { InputSpec } from "../../topology/spec.ts";
import type { Origin } from "../tuple.ts";
import type { TaskFigures } from "./figures.ts";

type Tally = { readonly component: string; readonly stream: string; executed: number };

/** Counts a bolt's tuples by their input. They come in runs from one origin, and only a change of it costs a look-up. */
export class Intake {
  readonly #tallies: readonly Tally[];
  readonly #byOrigin = new WeakMap<Origin, Tally>();
  #origin: Origin | undefined;
  #tally: Tally = { component: "", stream: "", executed: 0 };

  constructor(inputs: readonly InputSpec[]) {
    this.#tallies = inputs.map(({ from, stream }) => ({ component: from, stream, executed: 0 }));
  }

  count(origin: Origin): void {
    if (origin !== this.#origin) this.#turnTo(origin);
    this.#tally.executed++;
  }

  read(): TaskFigures["inputs"] {
    return this.#tallies.map((tally) => ({ ...tally }));
  }

  #turnTo(origin: Origin): void {
    this.#origin = origin;
    let tally = this.#byOrigin.get(origin);
    if (tally === undefined) {
      const { component, stream } = origin;
      tally = this.#tallies.find((each) => each.component === component && each.stream === stream);
      tally ??= { component, stream, executed: 0 };
      this.#byOrigin.set(origin, tally);
    }
    this.#tally = tally;
  }
}
