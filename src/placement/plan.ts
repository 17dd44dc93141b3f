import { settingsOf } from "../topology/settings.ts";
import type { ComponentSpec, TopologySpec } from "../topology/spec.ts";
import { divide, type Executor, executorsOf } from "./divide.ts";
import { type Machine, matches, type Pin, pinOf, UNCHOSEN } from "./pins.ts";
import { componentsWithHomes, type StateHome } from "./state-homes.ts";

export interface PlannedSeat {
  readonly tasks: readonly number[];
  readonly pin?: Pin | undefined;
}

export interface Plan {
  /** With the task counts of the components that run once on each supervisor. */
  readonly spec: TopologySpec;
  readonly seats: readonly PlannedSeat[];
}

/** Where a topology's state is, and how many slots each supervisor has for it. */
export interface Lodging {
  readonly homes: readonly StateHome[];
  roomOn(supervisor: string): number;
}

type Group = Map<ComponentSpec, readonly Executor[]>;

/**
 * The seats of a new run. Pinned components get workers of their own. The others share `topology.workers`,
 * or, as in Storm, as many as there is room for among `freeSlots`. Those that only their state pins are among them.
 */
export function planRun(
  written: TopologySpec,
  machines: readonly Machine[],
  freeSlots: number,
  lodging: Lodging = { homes: [], roomOn: () => 0 },
): Plan {
  const homes = homesOf(written, machines);
  const components = written.components.map((component) => {
    if (!homes.has(component.id)) return component;
    const count = homes.get(component.id)?.length || 1;
    const config = { ...component.config, "topology.tasks": count, "topology.max.task.parallelism": count };
    return { ...component, parallelism: count, config };
  });
  const spec = { ...written, components };
  const workers = settingsOf(spec.config)["topology.workers"];
  const free: Group = new Map();
  const pinned = new Map<string, { pin: Pin; group: Group }>();
  const pinTo = (pin: Pin, component: ComponentSpec, executors: readonly Executor[]) => {
    const key = JSON.stringify(pin);
    pinned.set(key, { pin, group: (pinned.get(key)?.group ?? new Map()).set(component, executors) });
  };
  const stateful = new Set(componentsWithHomes(spec));
  const all = executorsOf(spec);
  for (const [component, executors] of all) {
    const { hosts, tags, onEach } = pinOf(spec, component);
    const own = homes.get(component.id) ?? [];
    for (const [index, supervisor] of own.entries()) {
      pinTo({ hosts: [], tags: [], supervisor }, component, executors.slice(index, index + 1));
    }
    if (own.length > 0) continue;
    const home = lodging.homes.find((each) => each.component === component.id);
    if (stateful.has(component.id))
      pinTo({ hosts, tags, supervisor: home?.supervisor ?? UNCHOSEN, stateHost: home?.host }, component, executors);
    else if (onEach || hosts.length + tags.length > 0) pinTo({ hosts, tags }, component, executors);
    else free.set(component, executors);
  }
  const lodged = [...pinned.values()].find(({ pin }) => pin.stateHost && pin.hosts.length + pin.tags.length === 0);
  const pinnedSeats = [...pinned.values()].flatMap((each) => {
    const { pin, group } = each;
    const fitting = machines.filter((machine) => matches(pin, machine));
    return each === lodged ? [] : seatsOf(group, Math.min(workers, fitting.length), pin);
  });
  const shared = Math.min(workers, freeSlots - pinnedSeats.length);
  if (!lodged) return { spec, seats: [...seatsOf(free, shared), ...pinnedSeats] };
  // The machine with the state gets its even share of the workers. If that is all of them, all tasks mingle there.
  const { pin, group } = lodged;
  const atHome = Math.max(1, Math.min(Math.ceil(shared / machines.length), lodging.roomOn(pin.supervisor ?? UNCHOSEN)));
  const both = new Map([...all].filter(([component]) => free.has(component) || group.has(component)));
  if (atHome >= shared || machines.length === 0)
    return { spec, seats: [...seatsOf(both, shared, pin), ...pinnedSeats] };
  const homeSeats = seatsOf(group, atHome, pin);
  return { spec, seats: [...seatsOf(free, shared - homeSeats.length), ...homeSeats, ...pinnedSeats] };
}

/** For each component that runs once on each matching supervisor, their ids. A change calls for a new run. */
export function homesOf(spec: TopologySpec, machines: readonly Machine[]): Map<string, string[]> {
  const entries = spec.components.flatMap((component): [string, string[]][] => {
    const pin = pinOf(spec, component);
    if (!pin.onEach) return [];
    return [[component.id, machines.flatMap((machine) => (matches(pin, machine) ? [machine.id] : [])).sort()]];
  });
  return new Map(entries);
}

function seatsOf(group: Group, workers: number, pin?: Pin): PlannedSeat[] {
  return divide(group, Math.max(1, workers)).map((executors) => ({
    tasks: executors.flatMap(({ tasks }) => tasks).sort((a, b) => a - b),
    ...(pin && { pin }),
  }));
}
