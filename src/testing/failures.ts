import { delegate } from "../engine/delegate.ts";
import type { HostedBolt, HostedBoltCode } from "../engine/hosting.ts";
import type { EngineTuple } from "../engine/tuple.ts";
import { hashValue, scramble } from "../values/hash.ts";

/**
 * Makes a bolt fail a share of its tuples without seeing them. Each choice follows from the seed, the values and how
 * often they have come, and not from the order of arrival, which children do not keep from run to run.
 */
export function withFailures(id: string, code: HostedBoltCode, seed: number, rate: number): HostedBoltCode {
  const arrivals = new Map<number, number>();

  function strikes({ values }: EngineTuple): boolean {
    const key = hashValue(values);
    const arrival = (arrivals.get(key) ?? 0) + 1;
    arrivals.set(key, arrival);
    return (scramble(hashValue([seed, id, key, arrival])) >>> 0) / 2 ** 32 < rate;
  }

  return {
    ...code,
    create(context) {
      const bolt = code.create(context);
      const execute: HostedBolt["execute"] = (given, out) => {
        const tuple = given as unknown as EngineTuple;
        return !tuple.isTick && strikes(tuple) ? out.settle(tuple, "failed") : bolt.execute(given, out);
      };
      return delegate(bolt, { execute });
    },
  };
}
