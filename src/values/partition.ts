import { hashFields } from "./hash.ts";
import type { Values } from "./value.ts";

/** A stored format, like the hash. Every count of tasks up to 8, and many more, divides it evenly. */
export const PARTITIONS = 840;

/** The partition of the key that is made of the values at `indexes`. */
export function partitionOf(values: Values, indexes: readonly number[]): number {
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
