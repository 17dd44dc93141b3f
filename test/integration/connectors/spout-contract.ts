import { test } from "vitest";
import { spoutContract as checksOf, type SpoutRig } from "../../../src/testing/index.ts";

export type { SpoutRig };

/** The exported suite, as tests. Put `[ci]` in `name` to have it run there. */
export function spoutContract(name: string, setUp: (folder: string) => Promise<SpoutRig> | SpoutRig): void {
  for (const check of checksOf(setUp, { patienceMs: 90_000 })) test(`${name}: ${check.name}`, check.run);
}
