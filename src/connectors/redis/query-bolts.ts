import type { Buffer } from "node:buffer";
import { z } from "zod";
import type { HostContext } from "../../engine/hosting.ts";
import { builtin } from "../../topology/builtin.ts";
import type { Exact } from "../../values/value.ts";
import { type Decoder, decoderFor, decodingOption } from "../shared/decode.ts";
import { exactField } from "../shared/encode.ts";
import { keepOption, missingOption, queryBolt } from "../shared/query-bolt.ts";
import { type ConnectionOptions, connectionOptions, openRedis } from "./connection.ts";
import { addressOf, checkField, KEY_OPTIONS, TYPES } from "./key-options.ts";

/** @documented */
export const lookupOptions = z.strictObject({
  type: z.enum(TYPES).default("string").describe("What the key holds."),
  ...KEY_OPTIONS,
  keep: keepOption.default([]),
  as: z.string().min(1).default("value").describe("The field for the answer, which comes last."),
  format: decodingOption.default("text").describe("How the value of a string, hash or list is decoded."),
  missing: missingOption,
});

/** @documented */
export const filterOptions = z.strictObject({
  type: z
    .enum(["string", "hash", "set", "sorted-set", "hyperloglog", "geo"])
    .default("string")
    .describe("What the key holds."),
  ...KEY_OPTIONS,
  keep: keepOption.min(1),
  pass: z.enum(["present", "absent"]).default("present").describe("Which tuples are passed on."),
});

const LOOKUPS = {
  ...{ string: "get", hash: "hget", list: "lpop", set: "scard" },
  ...{ "sorted-set": "zscore", hyperloglog: "pfcount", geo: "geopos" },
};
const TESTS = {
  ...{ string: "exists", hash: "hexists", set: "sismember" },
  ...{ "sorted-set": "zscore", hyperloglog: "pfcount", geo: "zscore" },
};

/** Adds to each tuple what Redis has for it. */
export const redisLookupBolt = builtin(
  {
    name: "redis-lookup",
    role: "bolt",
    summary: "Adds to each tuple what Redis has for it.",
    options: connectionOptions.extend(lookupOptions.shape).superRefine(checkField(["hash", "sorted-set", "geo"])),
  },
  (options) =>
    commandBolt(options, LOOKUPS[options.type], [options.as], ({ settings }) => {
      const decode = decoderFor(options.format, settings["shamal.value.max.depth"]);
      return (reply) => {
        const answer = answerIn(reply, options.type, decode);
        return answer === undefined && options.missing === "drop" ? undefined : [answer ?? null];
      };
    }),
);

/** Passes on the tuples that Redis has, or those that it has not. */
export const redisFilterBolt = builtin(
  {
    name: "redis-filter",
    role: "bolt",
    summary: "Passes on the tuples that Redis has, or those that it has not.",
    options: connectionOptions
      .extend(filterOptions.shape)
      .superRefine(checkField(["hash", "set", "sorted-set", "geo"])),
  },
  (options) =>
    commandBolt(options, TESTS[options.type], [], () => (reply) => {
      const isPresent = reply !== null && reply !== 0;
      return isPresent === (options.pass === "present") ? [] : undefined;
    }),
);

function answerIn(reply: unknown, type: (typeof TYPES)[number], decode: Decoder): Exact | undefined {
  if (reply === null || typeof reply === "number") return reply ?? undefined;
  if (type === "geo") return (reply as [Buffer[] | null])[0]?.map(numberOf);
  return type === "sorted-set" ? numberOf(reply as Buffer) : decode(reply as Buffer);
}

function numberOf(bytes: Buffer): number {
  return Number(String(bytes).replace("inf", "Infinity"));
}

type RedisQuery = ConnectionOptions & Parameters<typeof addressOf>[0] & { readonly keep: readonly string[] };

/** `reader` makes the function that gives the values to add for a reply, or undefined to emit nothing. */
function commandBolt(
  query: RedisQuery,
  command: string,
  added: readonly string[],
  reader: (context: HostContext) => (reply: unknown) => Exact[] | undefined,
) {
  return queryBolt([...query.keep, ...added], async (context) => {
    const [address, read] = [addressOf(query), reader(context)];
    const link = await openRedis(query, context);
    return {
      async answer(tuple) {
        const [kept, args] = [query.keep.map((field) => exactField(tuple, field)), address(tuple)];
        const values = read(await link.run("query", context, (client) => client.callBuffer(command, args)));
        return values ? [[...kept, ...values]] : [];
      },
      close: () => link.close(),
    };
  });
}
