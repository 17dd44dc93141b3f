import type { HostContext } from "../engine/hosting.ts";
import type { Origin } from "../engine/tuple.ts";
import { keyText } from "../state/key-text.ts";
import { toPlain } from "../values/admit.ts";
import { partitionOf } from "../values/partition.ts";
import type { Value, Values } from "../values/value.ts";
import type { Row } from "./contents.ts";
import { groupedPlaces, namesIn } from "./inputs.ts";
import type { WindowPlan } from "./options.ts";
import type { Keyed } from "./series.ts";

/** Whose windows these are. A task's own have no values, and lie in the partition with the task's index. */
export interface WindowKey extends Keyed {
  readonly partition: number;
  readonly values: Row;
}

export function storedKey(partition: number, values: Row): WindowKey {
  return { id: values.length === 0 ? `task ${partition}` : idOf(toPlain(values) as Values), partition, values };
}

/** The places, within the key, of the values that decide its partition: those that decide which task gets it. */
export function partitionPlaces(plan: WindowPlan, { inputs: [first] }: Pick<HostContext, "inputs">): number[] {
  return (first && groupedPlaces(plan, first)) ?? plan.key.map((_, place) => place);
}

/** The reader takes a tuple's values as components read them, and as they were written. */
export function keyReader(plan: WindowPlan, context: HostContext, { component, stream, fields }: Origin) {
  const own = storedKey(context.taskIndex, []);
  const indexes = namesIn(plan, { from: component, stream }).key.map((field) => fields.indexOf(field));
  const places = partitionPlaces(plan, context);
  return (plain: Values, exact: Row): WindowKey => {
    if (indexes.length === 0) return own;
    const key = indexes.map((index) => plain[index] as Value);
    const values = exact === plain ? key : indexes.map((index) => exact[index] as Value);
    return { id: idOf(key), partition: partitionOf(key, places), values };
  };
}

function idOf(key: Values): string {
  return keyText(key.length === 1 ? (key[0] as Value) : key);
}
