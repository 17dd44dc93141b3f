import { type Machine, matches, type Pin } from "./pins.ts";

export interface Slot {
  readonly supervisor: string;
  readonly port: number;
}

/** A seat, and where it is now. */
export interface Claim {
  readonly pin?: Pin | undefined;
  readonly slot?: Slot | undefined;
}

interface Room {
  readonly machine: Machine;
  readonly free: Set<number>;
  /** The number of seats that it has of each topology. */
  readonly seats: Map<number, number>;
}

/**
 * A slot, if there is one, for each seat of each topology. A seat stays where it is for as long as that slot exists.
 * Any other goes to the supervisor with the fewest of its topology's seats, and among those with the most room.
 * Supervisors that are `away`, and so not among `machines`, keep their seats.
 */
export function schedule(
  topologies: readonly (readonly Claim[])[],
  machines: readonly Machine[],
  away: ReadonlySet<string> = new Set(),
): (Slot | undefined)[][] {
  const rooms = new Map<string, Room>(
    machines.map((machine) => [machine.id, { machine, free: new Set(machine.ports), seats: new Map() }]),
  );
  const take = (room: Room, port: number, topology: number): Slot => {
    room.free.delete(port);
    room.seats.set(topology, (room.seats.get(topology) ?? 0) + 1);
    return { supervisor: room.machine.id, port };
  };
  const waiting: { topology: number; seat: number; fitting: readonly Room[] }[] = [];
  const all = [...rooms.values()];
  const slots = topologies.map((claims, topology) =>
    claims.map(({ pin, slot }, seat) => {
      if (slot && away.has(slot.supervisor)) return slot;
      const room = slot && rooms.get(slot.supervisor);
      if (slot && room?.free.has(slot.port) && (!pin || matches(pin, room.machine))) {
        return take(room, slot.port, topology);
      }
      waiting.push({ topology, seat, fitting: pin ? all.filter(({ machine }) => matches(pin, machine)) : all });
      return undefined;
    }),
  );
  // Those with the least choice go first, so that no other takes their only slot.
  for (const { topology, seat, fitting } of waiting.sort((a, b) => a.fitting.length - b.fitting.length)) {
    const room = emptiest(fitting, topology);
    if (room) (slots[topology] as (Slot | undefined)[])[seat] = take(room, Math.min(...room.free), topology);
  }
  return slots;
}

function emptiest(rooms: readonly Room[], topology: number): Room | undefined {
  let best: Room | undefined;
  let fewest = Number.POSITIVE_INFINITY;
  for (const room of rooms) {
    if (room.free.size === 0) continue;
    const seats = room.seats.get(topology) ?? 0;
    if (seats < fewest || (seats === fewest && room.free.size > (best as Room).free.size))
      [best, fewest] = [room, seats];
  }
  return best;
}
