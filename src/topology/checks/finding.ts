import type { SpecPath } from "../blueprint.ts";

/** A problem, placed in the spec. Only the blueprint knows where the user wrote that part. */
export interface Finding {
  readonly path: SpecPath;
  readonly message: string;
}

export type Findings = Iterable<Finding>;

export function isName(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}

export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 1;
}

/** The positions of the items that equal an earlier one. */
export function repeatsIn(items: readonly unknown[]): number[] {
  const seen = new Set<unknown>();
  return items.flatMap((item, index) => (seen.size === seen.add(item).size ? [index] : []));
}
