// What moves windows on: the number of tuples, the clock, or the tuples' timestamps.
import type { HostContext } from "../engine/hosting.ts";
import type { Origin } from "../engine/tuple.ts";
import { preview } from "../values/json-encode.ts";
import { type Value, ValueError, type Values } from "../values/value.ts";
import type { Contents } from "./contents.ts";
import { CountWindows } from "./count-windows.ts";
import { namesIn } from "./inputs.ts";
import type { Journal } from "./journal.ts";
import type { WindowKey } from "./keys.ts";
import { amountOf, isByCount, type WindowPlan } from "./options.ts";
import type { Fired, Rules, Slice } from "./series.ts";
import { sessions, sliding } from "./shapes.ts";
import { TimeWindows } from "./time-windows.ts";
import { isoText, NAMED_FORMATS, timeReader } from "./timestamps.ts";
import { Source, Watermark } from "./watermark.ts";

const LAGGARD_MS = 30_000;
/** When many keys are due together, back pressure gets its say after this many. */
const FIRED_AT_ONCE = 1000;

export interface Pacing {
  restore(key: WindowKey, slices: Slice<unknown>[]): void;
  /** The result takes one origin's tuples. For a late one it returns the watermark; for a bad one it throws. */
  adderFor(origin: Origin): (key: WindowKey, item: unknown, values: Values) => number | undefined;
  /** Fires some of the windows that are due, and says whether there were any. At the end of the input, all are. */
  fire(isExhausted: boolean): boolean;
  /** How long it can do without a call of `fire` or `waited`, if no tuple comes. */
  readonly patienceMs: number;
  /** Tells of time in which tuples would have been taken. */
  waited?(ms: number): void;
}

export interface Parts {
  readonly plan: WindowPlan;
  readonly context: HostContext;
  readonly contents: Contents;
  readonly journal: Journal;
  deliver(fired: Fired<WindowKey, unknown>): void;
}

export function pacingOf(parts: Parts): Pacing {
  const { plan } = parts;
  if (isByCount(plan)) return byCount(parts);
  return plan.time ? byTimestamps(parts, plan.time) : byClock(parts);
}

function rulesOf({ plan: { length, slide, gap }, contents, journal }: Parts): Rules<WindowKey, unknown, unknown> {
  const shape = length ? sliding(amountOf(length), amountOf(slide ?? length)) : sessions(gap as number);
  return { shape, fold: contents, watcher: journal };
}

function byCount(parts: Parts): Pacing {
  const { context, deliver } = parts;
  const windows = new CountWindows(rulesOf(parts));
  // The window of a task that is no more would never be filled.
  const isOrphan = ({ values, partition }: WindowKey) => values.length === 0 && partition !== context.taskIndex;
  let hasOrphans = false;
  return {
    patienceMs: Number.POSITIVE_INFINITY,
    restore(key, slices) {
      windows.restore(key, slices);
      hasOrphans ||= isOrphan(key);
    },
    adderFor: () => (key, item) => {
      const fired = windows.add(key, item);
      if (fired) deliver(fired);
      return undefined;
    },
    fire(isExhausted) {
      if (!isExhausted && !hasOrphans) return false;
      let count = 0;
      for (const fired of windows.flush((key) => isExhausted || isOrphan(key))) {
        deliver(fired);
        if (++count === FIRED_AT_ONCE) return true;
      }
      hasOrphans = false;
      return count > 0;
    },
  };
}

/** What both kinds of time share. */
function inTime(parts: Parts, watermarkMs: () => number) {
  const { journal, deliver } = parts;
  const windows = new TimeWindows(rulesOf(parts));
  /** By partition. The journal hears of an end once no key has a window left that ends there. */
  const ends = new Map<number, number>();
  return {
    windows,
    restore: (key: WindowKey, slices: Slice<unknown>[]) =>
      windows.restore(key, slices, journal.firedThrough(key.partition)),
    fire(isExhausted: boolean): boolean {
      const limitMs = isExhausted ? Number.POSITIVE_INFINITY : watermarkMs();
      if (windows.due > limitMs) return false;
      const all = windows.fire(limitMs, FIRED_AT_ONCE);
      for (const fired of all) {
        ends.set(fired.key.partition, fired.end);
        deliver(fired);
      }
      for (const [partition, end] of ends) {
        if (end >= windows.due) continue;
        journal.fired(partition, end);
        ends.delete(partition);
      }
      return all.length > 0;
    },
  };
}

function byClock(parts: Parts): Pacing {
  const { timeline } = parts.context;
  let latestMs = Number.NEGATIVE_INFINITY;
  /** It stands still while a clock that was set back catches up. */
  function nowMs(): number {
    latestMs = Math.max(latestMs, Math.floor(timeline.dateMs?.() ?? timeline.now()));
    return latestMs;
  }
  const { windows, restore, fire } = inTime(parts, () => latestMs);
  return {
    restore,
    fire,
    adderFor: () => (key, item) => {
      windows.add(key, Math.max(nowMs(), parts.journal.firedThrough(key.partition)), item);
      return undefined;
    },
    get patienceMs() {
      return windows.due - nowMs();
    },
    waited: nowMs,
  };
}

function byTimestamps(parts: Parts, { format, lag, idle, ahead }: NonNullable<WindowPlan["time"]>): Pacing {
  const { plan, context, journal } = parts;
  const nameOf = (component: string, stream: string, task: number) => `${component}:${stream} (task ${task})`;
  const names = context.inputs.flatMap(({ from, stream }) =>
    context.tasksOf(from).map((task) => nameOf(from, stream, task)),
  );
  const sources = names.map((name) => new Source(name));
  const watermark = new Watermark(sources, lag, idle);
  const { windows, restore, fire } = inTime(parts, () => watermark.ms);
  const expected = NAMED_FORMATS[format as keyof typeof NAMED_FORMATS] ?? `a time in the format "${format}"`;
  const dateMs = () => context.timeline.dateMs?.() ?? context.timeline.now();
  return {
    fire,
    patienceMs: (idle ?? Number.POSITIVE_INFINITY) / 4,
    restore(key, slices) {
      for (const { start } of slices) watermark.recall(start);
      restore(key, slices);
    },
    adderFor({ component, stream, task, fields }) {
      const source = sources[names.indexOf(nameOf(component, stream, task))] as Source;
      const field = namesIn(plan, { from: component, stream }).time as string;
      const [index, read] = [fields.indexOf(field), timeReader(format)];
      return (key, item, values) => {
        const timeMs = read(values[index] as Value);
        if (timeMs === undefined) {
          throw new ValueError(
            `its field "${field}" is ${preview(values[index] as Value, 100)}. It must be ${expected}`,
          );
        }
        if (ahead !== undefined && timeMs > dateMs() + ahead) {
          throw new ValueError(`its time, ${isoText(timeMs)}, is further ahead of the clock than "time.ahead" allows`);
        }
        const passedMs = Math.max(watermark.ms, journal.firedThrough(key.partition));
        const isLate = windows.isLate(timeMs, passedMs);
        if (!isLate) windows.add(key, timeMs, item);
        watermark.observe(source, timeMs);
        return isLate ? passedMs : undefined;
      };
    },
    waited(ms) {
      watermark.wait(ms);
      const laggard = idle === undefined && watermark.laggard(LAGGARD_MS);
      if (!laggard) return;
      const fix = 'Set "time.idle" to go on without a silent input';
      context.log.warnOnce("laggard", `no window can fire until ${laggard.name} sends a later timestamp. ${fix}`);
    },
  };
}
