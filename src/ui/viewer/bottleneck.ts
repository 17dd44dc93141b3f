import { plural } from "../../engine/errors.ts";
import type { TaskFigures } from "../../engine/insight/figures.ts";
import { meanOf } from "../../engine/insight/histogram.ts";
import { sumOf } from "../monitor/arithmetic.ts";
import { type Stretch, shareOf } from "../monitor/pulse.ts";
import type { Layout } from "../site.ts";
import type { TopologyView } from "../views.ts";
import { durationText } from "./wording.ts";

const BUSY = 0.75;
const BEHIND = 0.5;
/** Waiting tuples only break a tie: whatever is upstream of a slow bolt has some too, at times. */
const BEHIND_WEIGHT = 0.5;

interface Suspect {
  readonly component: string;
  readonly tasks: readonly TaskFigures[];
  readonly busiest: TaskFigures;
  /** Shares of the time. `thread` is the most that its tasks in one worker take of that worker's only thread. */
  readonly busy: number;
  readonly thread: number;
  readonly behind: number;
}

/** The bolt that sets the pace. One that is only held up by another is neither busy nor behind. */
export function bottleneckOf({ tasks, elapsedMs }: Stretch, { spec, places }: Layout): TopologyView["bottleneck"] {
  const seatOf = new Map(places.flatMap((place, seat) => place.tasks.map((task) => [task, seat])));
  const suspects = spec.components.flatMap(({ id, role }): Suspect[] => {
    const own = tasks.filter(({ component }) => component === id);
    if (role === "spout" || own.length === 0) return [];
    const threadMs = places.map(() => 0);
    for (const task of own) (threadMs[seatOf.get(task.task) ?? 0] as number) += task.threadMs;
    const busiest = own.reduce((a, b) => (b.busyMs + b.behindMs > a.busyMs + a.behindMs ? b : a));
    const [busy, behind] = [shareOf(busiest.busyMs, elapsedMs), shareOf(busiest.behindMs, elapsedMs)];
    return [{ component: id, tasks: own, busiest, busy, behind, thread: shareOf(Math.max(...threadMs), elapsedMs) }];
  });
  const score = ({ busy, thread, behind }: Suspect) => Math.max(busy, thread) + BEHIND_WEIGHT * behind;
  const [worst] = suspects
    .filter(({ busy, thread, behind }) => Math.max(busy, thread) >= BUSY || behind >= BEHIND)
    .sort((a, b) => score(b) - score(a));
  return worst && { component: worst.component, reason: `${findingOn(worst)} ${adviceOn(worst)}` };
}

function findingOn({ component, tasks, busy, thread, behind }: Suspect): string {
  const percent = (share: number) => `${Math.round(100 * share)}%`;
  const { executeLatency, busyMs } = sumOf(tasks);
  // A Trident script's work, and a tuple that is still under way, are in no latency.
  const ms = executeLatency.sum < busyMs / 2 ? undefined : meanOf(executeLatency);
  const backlog = tasks.reduce((sum, task) => sum + task.backlog, 0);
  const work = Math.max(busy, thread);
  const how =
    work >= BUSY || work >= behind
      ? `is busy ${percent(work)} of the time${ms === undefined ? "" : `, at ${durationText(ms)} a tuple`}`
      : `keeps tuples waiting ${percent(behind)} of the time, though it is busy for only ${percent(work)}`;
  return `${component} ${how}. Its backlog is ${plural(backlog, "tuple")}.`;
}

function adviceOn({ tasks, busiest, busy, thread }: Suspect): string {
  if (busiest.state !== "running" || busiest.restarts > 0) return "It has been restarting: see its errors.";
  const others = tasks.filter((task) => task !== busiest);
  if (others.length > 0 && others.every(({ busyMs }) => busyMs < busiest.busyMs / 2)) {
    const hasMost = others.every(({ executed }) => executed < busiest.executed / 2);
    return `Task ${busiest.task} ${hasMost ? "gets most of the tuples: check the grouping for a hot key" : "is slower than the others"}.`;
  }
  if (thread >= BEHIND) return "Its code shares its worker's one thread: make it faster, or use more workers.";
  return busy < BUSY ? "Check what it waits for, and whether it acks." : "Give it more parallelism, or make it faster.";
}
