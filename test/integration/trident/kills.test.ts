import { expect, test } from "vitest";
import { countThroughKills } from "./kill-rig.ts";

const LONG = { timeout: 900_000 };

test("[ci] the opaque pair counts exactly through a kill of each kind", async () => {
  const { counted, expected } = await countThroughKills({ spout: "opaque", state: "opaque", kills: 6 });
  expect(counted).toEqual(expected);
});

test.for(["transactional", "opaque"] as const)("the %s pair counts exactly through 50 kills", LONG, async (kind) => {
  const { counted, expected } = await countThroughKills({ spout: kind, state: kind, kills: 50 });
  expect(counted).toEqual(expected);
});

test("the control: non-transactional state counts too much through 50 kills", LONG, async () => {
  const { counted, expected } = await countThroughKills({
    spout: "transactional",
    state: "non-transactional",
    kills: 50,
  });
  const total = (lines: string[]) => lines.reduce((sum, line) => sum + Number.parseInt(line, 10), 0);
  expect(total(counted)).toBeGreaterThan(total(expected));
});
