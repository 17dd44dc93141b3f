import { ExplainedError, plural, StartError } from "../engine/errors.ts";
import type { HostContext } from "../engine/hosting.ts";
import { keyWidthOf } from "../topology/checks/keyed-state.ts";
import type { AnyTuple } from "../topology/component.ts";
import type { StateKey } from "../topology/state-store.ts";
import { toPlain } from "../values/admit.ts";
import { shorten } from "../values/json-encode.ts";
import { parseJsonExactly } from "../values/json-parse.ts";
import { ownerOf, partitionOf, partitionsOwnedBy } from "../values/partition.ts";
import type { Value } from "../values/value.ts";
import { keyText } from "./key-text.ts";

export type Place = Pick<HostContext, "inputs" | "taskIndex" | "taskCount">;

const ONLY = [0];

/** Which keys a task may use. A key lies in the partition of the grouping value that it is, or that it starts with. */
export class KeyRule {
  readonly partitions: readonly number[];
  readonly #place: Place;
  readonly #indexes: readonly number[];
  #source = { component: "", stream: "" };
  #groupedAt: readonly number[] | undefined;

  constructor(place: Place) {
    this.#place = place;
    this.#indexes = Array.from({ length: keyWidthOf(place.inputs) }, (_, index) => index);
    this.partitions = partitionsOwnedBy(place.taskIndex, place.taskCount);
  }

  partitionOf(key: Value): number {
    const width = this.#indexes.length;
    const isSpread = width > 1 && Array.isArray(key) && key.length >= width;
    return isSpread ? partitionOf(key, this.#indexes) : partitionOf([key], ONLY);
  }

  /** Throws a `ForeignKeyError` for a key of another task. */
  locate(key: Value, text = keyText(key)): StateKey {
    const partition = this.partitionOf(key);
    const { taskIndex, taskCount, inputs } = this.#place;
    if (ownerOf(partition, taskCount) === taskIndex) return { partition, key: text };
    const [fields] = inputs.flatMap(({ grouping }) => (grouping.type === "fields" ? [grouping.fields] : []));
    throw new ForeignKeyError(
      `the state key ${shorten(text, 200)} belongs to another of this bolt's ${plural(taskCount, "task")}. ` +
        `${adviceFor(fields)}, or set the parallelism to 1`,
    );
  }

  /** A row in another partition than its key's would read as absent, or hide the key's later values. */
  checkStored({ partition, key }: StateKey): void {
    const plain = toPlain(parseJsonExactly(key));
    if (this.partitionOf(plain) === partition) return;
    const edited = 'If it was changed in a dump, remove its "partition" there, and restore that with --replace';
    const regrouped =
      "If its input was grouped by another number of fields, group it as before, or give the bolt a new id to start with no state";
    const advice = Array.isArray(plain) ? `${regrouped}. ${edited}` : edited;
    throw new StartError(`its state has the key ${shorten(key, 200)} in the wrong partition, ${partition}. ${advice}`);
  }

  /** The key that a tuple was grouped by, if it was. */
  keyOf(tuple: AnyTuple): Value | undefined {
    const { component, stream } = tuple;
    if (component !== this.#source.component || stream !== this.#source.stream) {
      this.#source = { component, stream };
      this.#groupedAt = this.#indexesIn(tuple);
    }
    const at = this.#groupedAt;
    return at?.length === 1 ? tuple.values[at[0] as number] : at?.map((index) => tuple.values[index] as Value);
  }

  #indexesIn({ component, stream, fields }: AnyTuple): readonly number[] | undefined {
    const grouping = this.#place.inputs.find((input) => input.from === component && input.stream === stream)?.grouping;
    return grouping?.type === "fields" ? grouping.fields.map((field) => fields.indexOf(field)) : undefined;
  }
}

/** A mistake that a replay would only repeat. */
export class ForeignKeyError extends ExplainedError {}

function adviceFor(fields: readonly string[] | undefined): string {
  if (fields === undefined) return "Give its input a fields grouping on the field that holds the key";
  const names = fields.map((field) => JSON.stringify(field)).join(", ");
  return fields.length === 1
    ? `Use the value of the field ${names} as the key, or a list that starts with it`
    : `Use a list that starts with the values of the fields ${names} as the key`;
}
