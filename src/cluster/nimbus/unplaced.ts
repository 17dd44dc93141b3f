import { type Machine, whyUnplaced } from "../../placement/pins.ts";
import { decodeSpec } from "../../topology/spec-text.ts";
import { layOutTasks } from "../../topology/task-layout.ts";
import type { Assignment } from "../state/records.ts";

/** Which components have tasks without a slot, and why. Undefined if none has. */
export function describeUnplaced(assignment: Assignment | undefined, machines: readonly Machine[]): string | undefined {
  const seats = assignment?.seats.filter(({ address }) => !address) ?? [];
  if (!assignment || seats.length === 0) return undefined;
  const reasons = new Map(
    seats.flatMap(({ pin, tasks }) => {
      const reason = whyUnplaced(pin, machines);
      return tasks.map((task) => [task, reason] as const);
    }),
  );
  const components = new Map<string, Set<string>>();
  for (const [id, tasks] of layOutTasks(decodeSpec(assignment.release.spec))) {
    for (const reason of tasks.flatMap((task) => reasons.get(task) ?? [])) {
      components.set(reason, (components.get(reason) ?? new Set<string>()).add(id));
    }
  }
  return [...components].map(([reason, ids]) => `no place for ${[...ids].join(", ")}: ${reason}`).join("; ");
}
