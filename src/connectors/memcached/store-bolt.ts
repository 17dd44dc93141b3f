import type { Buffer } from "node:buffer";
import { z } from "zod";
import { ExplainedError } from "../../engine/errors.ts";
import { builtin } from "../../topology/builtin.ts";
import { batchedSink } from "../shared/batched-sink.ts";
import { period } from "../shared/periods.ts";
import { compileTemplate, storedValueOf, templateOption, valueOption } from "../shared/template.ts";
import { keyFor } from "./keys.ts";
import { connectionOptions, Pool } from "./pool.ts";
import { expiryIn, isRefusal } from "./session.ts";

/** @documented */
export const storeBoltOptions = z.strictObject({
  key: templateOption.describe("The key, in which `{word}` stands for that field of the tuple."),
  value: valueOption,
  ttl: period.optional().describe("How long the item lives, to within two seconds."),
});

/** Sets an item of memcached for each tuple. */
export const memcachedStoreBolt = builtin(
  {
    name: "memcached-store",
    role: "bolt",
    summary: "Sets an item of memcached for each tuple.",
    options: connectionOptions.extend(storeBoltOptions.shape),
  },
  (options) =>
    batchedSink<{ readonly key: string; readonly value: string | Buffer }>({
      batchSize: 1000,
      async open(context) {
        const [pool, nameOf] = [await Pool.open(options, context), compileTemplate(options.key)];
        return {
          encode: (tuple) => ({ key: keyFor(nameOf(tuple)), value: storedValueOf(tuple, options.value) }),
          write: (items) =>
            pool.spread(items, (link, some) =>
              link.run("write to", context, (session) => {
                const expiry = options.ttl === undefined ? 0 : expiryIn(options.ttl);
                const refusalOf = async ({ key, value }: (typeof some)[number]) => {
                  try {
                    await session.store("set", key, value, expiry);
                    return undefined;
                  } catch (error) {
                    if (!isRefusal(error)) throw error;
                    return new ExplainedError(`${link.name} refused the key ${key}: ${(error as Error).message}`);
                  }
                };
                return Promise.all(some.map(refusalOf));
              }),
            ),
          close: () => pool.close(),
        };
      },
    }),
);
