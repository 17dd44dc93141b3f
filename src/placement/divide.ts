import { Graph } from "../engine/graph.ts";
import type { ComponentSpec, TopologySpec } from "../topology/spec.ts";
import { layOutTasks } from "../topology/task-layout.ts";

/** As in Storm, a run of one component's task ids that stay together. */
export interface Executor {
  readonly component: string;
  readonly tasks: readonly number[];
}

/** Each component's executors, in graph order. A component has as many as its parallelism, or its tasks if fewer. */
export function executorsOf(spec: TopologySpec): Map<ComponentSpec, Executor[]> {
  const layout = layOutTasks(spec);
  const split = ({ id, parallelism }: ComponentSpec): Executor[] => {
    const tasks = layout.get(id) ?? [];
    const count = Math.min(parallelism, tasks.length);
    const startOf = (index: number) => index * Math.floor(tasks.length / count) + Math.min(index, tasks.length % count);
    return Array.from({ length: count }, (_, index) => ({
      component: id,
      tasks: tasks.slice(startOf(index), startOf(index + 1)),
    }));
  };
  return new Map(new Graph(spec).order.map((component) => [component, split(component)]));
}

/**
 * Shares executors among at most `workers` workers, as evenly as Storm does: in all, and for each component.
 * Where that leaves a choice, an executor joins those that feed it.
 */
export function divide(executors: ReadonlyMap<ComponentSpec, readonly Executor[]>, workers: number): Executor[][] {
  const total = [...executors.values()].reduce((sum, each) => sum + each.length, 0);
  const count = Math.min(workers, total);
  const spare = [...executors.values()].reduce((sum, each) => sum + (each.length % count), 0);
  const shares = Array.from({ length: count }, (_, index) => ({
    executors: [] as Executor[],
    /** The components of which it has one executor more than the least. */
    extras: new Set<string>(),
    room: Math.floor(spare / count) + (index < spare % count ? 1 : 0),
  }));
  const waiting = [...executors].filter(([, each]) => each.length % count > 0);
  for (const [, each] of executors) {
    const rounds = each.slice(each.length % count);
    for (const [index, executor] of rounds.entries()) shares[index % count]?.executors.push(executor);
  }
  for (const [position, [{ id, inputs }, each]] of waiting.entries()) {
    const later = waiting.slice(position + 1).map(([, others]) => others.length % count);
    const ties = (share: (typeof shares)[number]) =>
      inputs.reduce((sum, { from }) => sum + Number(share.extras.has(from)), 0);
    const byRoom = shares.toSorted((a, b) => b.room - a.room);
    const byTies = byRoom
      .filter(({ room }) => room > 0)
      .sort((a, b) => ties(b) - ties(a))
      .slice(0, each.length % count);
    const tied = new Set(byTies);
    const roomLeft = shares.map((share) => share.room - Number(tied.has(share)));
    const chosen = canFill(roomLeft, later) ? byTies : byRoom.slice(0, each.length % count);
    for (const [index, share] of chosen.entries()) {
      share.executors.push(each[index] as Executor);
      share.extras.add(id);
      share.room--;
    }
  }
  return shares.map((share) => share.executors);
}

/** Whether each group can still go to different workers and use up their room exactly: the Gale–Ryser condition. */
function canFill(rooms: readonly number[], groups: readonly number[]): boolean {
  let needed = 0;
  return rooms
    .toSorted((a, b) => b - a)
    .every((room, index) => {
      needed += room;
      return needed <= groups.reduce((sum, size) => sum + Math.min(size, index + 1), 0);
    });
}
