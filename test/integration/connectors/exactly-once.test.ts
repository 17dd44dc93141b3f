import { describe, expect, test } from "vitest";
import { countThroughKills } from "../trident/kill-rig.ts";
import { startMemcached, startRedis } from "./servers.ts";

const STORES = {
  Redis: async () => ({ type: "redis", url: (await startRedis()).url }),
  memcached: async () => ({ type: "memcached", servers: (await startMemcached("-M")).servers }),
};

describe.each(Object.entries(STORES))("%s", (_name, start) => {
  test.for(["transactional", "opaque"] as const)(
    "%s state counts exactly through 12 kills",
    { timeout: 600_000 },
    async (kind) => {
      const { counted, expected } = await countThroughKills({
        spout: kind,
        state: kind,
        store: await start(),
        kills: 12,
      });
      expect(counted).toEqual(expected);
    },
  );
});
