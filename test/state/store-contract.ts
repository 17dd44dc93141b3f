import { test } from "vitest";
import type { StateStore } from "../../src/index.ts";
import { stateStoreContract as checksOf } from "../../src/testing/index.ts";

/** The exported suite, as tests. `tag` starts each test's name. */
export function stateStoreContract(connect: () => StateStore | Promise<StateStore>, tag = "") {
  for (const { name, run } of checksOf(connect)) test(`${tag}${name}`, run);
}
