import { hashFields } from "./hash.ts";
import type { Values } from "./value.ts";

/** A stored format, like the hash. Every count of tasks up to 8, and many more, divides it evenly. */
export const PARTITIONS = 840;

const FIRST = [0];

/**
 * The partition of the key that is made of the values at `indexes`. A key that is one list counts as its first item,
 * so that a value, and a list that starts with that value, always lie together.
 */
export function partitionOf(values: Values, indexes: readonly number[]): number {
  const only = indexes.length === 1 && values[indexes[0] as number];
  if (Array.isArray(only) && only.length > 0) return partitionOf(only, FIRST);
  return hashFields(values, indexes) % PARTITIONS;
}

/** The index of the task that owns a partition. */
export function ownerOf(partition: number, taskCount: number): number {
  return partition % taskCount;
}

export function partitionsOwnedBy(taskIndex: number, taskCount: number): number[] {
  const all = Array.from({ length: PARTITIONS }, (_, partition) => partition);
  return all.filter((partition) => ownerOf(partition, taskCount) === taskIndex);
}
