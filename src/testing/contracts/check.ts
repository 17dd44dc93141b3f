import { AssertionError } from "node:assert";
import { inspect, isDeepStrictEqual } from "node:util";

/** One test of a suite, for any runner: `test(name, run)`. It rejects with an `AssertionError` that names the broken rule. */
export interface ContractCheck {
  readonly name: string;
  run(): Promise<void>;
}

export function broken(message: string): never {
  throw new AssertionError({ message });
}

/** `rule` is a sentence without its full stop. */
export function mustEqual(actual: unknown, expected: unknown, rule: string): void {
  if (!isDeepStrictEqual(actual, expected)) broken(`${rule}. Expected ${shown(expected)}, but got ${shown(actual)}`);
}

function shown(value: unknown): string {
  return inspect(value, { maxStringLength: 80, maxArrayLength: 20, breakLength: Number.POSITIVE_INFINITY });
}
