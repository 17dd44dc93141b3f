import { sourceOf } from "../../values/admit.ts";
import { preview } from "../../values/json-encode.ts";
import type { Exact, Values } from "../../values/value.ts";
import type { Clock } from "../clock.ts";
import type { Observer } from "../observer.ts";
import type { Task } from "../task.ts";
import type { Origin } from "../tuple.ts";
import type { Tapped } from "./findings.ts";

const MAX_VALUE_LENGTH = 2000;

export interface TapQuery {
  readonly component: string;
  /** Default: all its streams. A bolt that has none shows what it takes. */
  readonly stream?: string | undefined;
  /** It answers once it has this many tuples, or after `waitMs`. */
  readonly limit: number;
  readonly waitMs: number;
}

/** The next tuples of some tasks. It watches them only until it has enough, so a busy stream pays for those alone. */
export function tap(tasks: readonly Task[], { stream, limit, waitMs }: TapQuery, clock: Clock): Promise<Tapped[]> {
  const tapped: Tapped[] = [];
  if (tasks.length === 0) return Promise.resolve(tapped);
  return new Promise((resolve) => {
    const take = (origin: Origin, values: Values) => {
      if (stream !== undefined && origin.stream !== stream) return;
      const exact = (sourceOf(values) ?? values) as readonly Exact[];
      const shown = exact.map((value) => preview(value, MAX_VALUE_LENGTH));
      if (tapped.push({ timeMs: clock.dateMs?.() ?? clock.now(), ...origin, values: shown }) >= limit) finish();
    };
    const ofInput: Observer = { taken: ({ origin, values }) => take(origin, values) };
    const undo = tasks.map((task) => task.observe(task.component.streams.length > 0 ? { emitted: take } : ofInput));
    undo.push(clock.after(waitMs, finish));
    function finish(): void {
      for (const step of undo) step();
      resolve(tapped);
    }
  });
}
