// State on a supervisor's disk ties its component to that supervisor, from one submission of a name to the next.
import { configOf, settingsOf } from "../topology/settings.ts";
import type { TopologySpec } from "../topology/spec.ts";
import { keepsStateOnDisk } from "../topology/state-use.ts";
import { type Machine, matches, pinOf } from "./pins.ts";

/** A stored format. */
export interface StateHome {
  readonly component: string;
  readonly supervisor: string;
  readonly host: string;
  /** What the component was pinned to. Those with the same pin share a home, since they may share a table. */
  readonly pinned: string;
}

/** The ids of the components that need a home. One that runs on each supervisor has its state wherever it is. */
export function componentsWithHomes(spec: TopologySpec): string[] {
  return spec.components
    .filter((component) => keepsStateOnDisk(settingsOf(configOf(spec, component))) && !pinOf(spec, component).onEach)
    .map(({ id }) => id);
}

/** `known`, less what has been abandoned, and with a home for each new component that a machine has room for. */
export function chooseStateHomes(
  spec: TopologySpec,
  known: readonly StateHome[],
  machines: readonly Machine[],
  roomOn: (supervisor: string) => number,
): StateHome[] {
  const abandoned = settingsOf(spec.config)["shamal.state.abandoned"] ?? [];
  const homes = known.filter(({ supervisor }) => !abandoned.includes(supervisor));
  const wanting = new Set(componentsWithHomes(spec));
  for (const { component } of homes) wanting.delete(component);
  for (const component of spec.components.filter(({ id }) => wanting.has(id))) {
    const pin = pinOf(spec, component);
    const pinned = JSON.stringify([pin.hosts, pin.tags]);
    const load = (id: string) => new Set(homes.flatMap((home) => (home.supervisor === id ? home.pinned : []))).size;
    const room = ({ id }: Machine) => roomOn(id) - load(id);
    const [roomiest] = machines
      .filter((machine) => matches(pin, machine) && roomOn(machine.id) > 0 && !abandoned.includes(machine.id))
      .sort((a, b) => room(b) - room(a));
    const place =
      homes.find((home) => home.pinned === pinned) ?? (roomiest && { supervisor: roomiest.id, host: roomiest.host });
    if (place) homes.push({ component: component.id, supervisor: place.supervisor, host: place.host, pinned });
  }
  return homes;
}
