// What a window needs of its inputs.
import type { InputFault, KnownInput } from "../topology/component.ts";
import { describe } from "../topology/describe.ts";
import type { InputSpec } from "../topology/spec.ts";
import { suggest } from "../topology/suggest.ts";
import { PARTITIONS } from "../values/partition.ts";
import { aggregateOf } from "./aggregates.ts";
import type { Side, WindowPlan } from "./options.ts";

type Stream = Pick<InputSpec, "from" | "stream">;

export function sideOf({ join }: WindowPlan, input: Stream): Side | undefined {
  return join?.find((side) => isOnSide(side, input));
}

/** An input's own names for the key and the timestamp. */
export function namesIn(plan: WindowPlan, input: Stream) {
  const side = sideOf(plan, input);
  return { key: side?.key ?? plan.key, time: side?.time ?? plan.time?.field };
}

/** The places, within the key, of the fields that an input is grouped by. Undefined if it is grouped otherwise. */
export function groupedPlaces(plan: WindowPlan, input: InputSpec): number[] | undefined {
  if (input.grouping.type !== "fields" || !Array.isArray(input.grouping.fields)) return undefined;
  const places = input.grouping.fields.map((field) => namesIn(plan, input).key.indexOf(field));
  return places.includes(-1) ? undefined : places;
}

export function* inputFaults(plan: WindowPlan, inputs: readonly KnownInput[], tasks: number): Generator<InputFault> {
  for (const side of plan.join ?? []) {
    if (inputs.some((input) => isOnSide(side, input))) continue;
    const what = describe(side.from) + (side.stream ? ` (stream ${describe(side.stream)})` : "");
    yield { message: `joins ${what}, which is not among its inputs. Add a stream from it.` };
  }
  for (const [index, input] of inputs.entries()) {
    const from = describe(input.from);
    if (plan.join && !sideOf(plan, input)) {
      yield { input: index, message: `reads from ${from}, which is no side of its join. Add it to "join".` };
      continue;
    }
    for (const field of fieldsRead(plan, input)) {
      if (input.fields.includes(field)) continue;
      const message = `needs the field ${describe(field)}, which its input from ${from} lacks. ${suggest(field, input.fields)}`;
      yield { input: index, message };
    }
  }
  yield* groupingFaults(plan, inputs, tasks);
}

/** Why these inputs would not bring all of a key's tuples to one task. */
export function* groupingFaults(plan: WindowPlan, inputs: readonly InputSpec[], tasks: number): Generator<InputFault> {
  if (tasks > PARTITIONS) yield { message: `has ${tasks} tasks, and a window may have ${PARTITIONS}. Use fewer.` };
  const [first] = inputs;
  if (tasks === 1 || plan.key.length === 0 || !first) return;
  for (const [index, input] of inputs.entries()) {
    const places = groupedPlaces(plan, input);
    const wanted = groupedPlaces(plan, first);
    if (places && (!wanted || `${places}` === `${wanted}`)) continue;
    const { key } = namesIn(plan, input);
    const fields = describe(wanted?.map((place) => key[place]) ?? key);
    const message =
      `has windows by key and ${tasks} tasks, but its input from ${describe(input.from)} is not grouped by that key. ` +
      `Give it a fields grouping on ${fields}, or use a parallelism of 1.`;
    yield { input: index, message };
  }
}

function isOnSide(side: Side, { from, stream }: Stream): boolean {
  return side.from === from && (side.stream ?? stream) === stream;
}

function fieldsRead(plan: WindowPlan, input: Stream): Set<string> {
  const { key, time } = namesIn(plan, input);
  const aggregates = Object.values(plan.aggregate ?? {}).map(aggregateOf);
  const measured = aggregates.flatMap(({ numberField, labelField }) => [numberField, labelField]);
  const joined = sideOf(plan, input)?.fields.map(([, field]) => field) ?? [];
  return new Set([...key, time, ...measured, ...joined].filter((field) => field !== undefined));
}
