import type { Buffer } from "node:buffer";
import { z } from "zod";
import { ExplainedError } from "../../engine/errors.ts";
import { builtin } from "../../topology/builtin.ts";
import type { AnyTuple } from "../../topology/component.ts";
import { batchedSink } from "../shared/batched-sink.ts";
import { exactField, exactValues, payloadOf } from "../shared/encode.ts";
import { period } from "../shared/periods.ts";
import { storedValueOf, valueOption } from "../shared/template.ts";
import { connectionOptions, isRefusal, openRedis } from "./connection.ts";
import { addressOf, checkField, KEY_OPTIONS, TYPES } from "./key-options.ts";

/** @documented */
export const storeBoltOptions = z.strictObject({
  type: z
    .enum([...TYPES, "stream", "publish"])
    .default("string")
    .describe("What the key holds."),
  ...KEY_OPTIONS,
  value: valueOption,
  ttl: period.optional().describe("How long the key lives after its last write."),
  maxLength: z.int().min(1).optional().describe("Trims a stream to about this many entries."),
});

const options = connectionOptions
  .extend(storeBoltOptions.shape)
  .superRefine(checkField(["hash", "sorted-set", "geo"]))
  .superRefine((given, context) => {
    const { type, value, ttl, maxLength } = given;
    const refuse = (name: keyof typeof given, what: string) =>
      context.addIssue({
        code: "custom",
        path: [name],
        input: given[name],
        message: `${what}, since the type is ${type}`,
      });
    if (value === undefined && (type === "sorted-set" || type === "geo")) refuse("value", "the name of a field");
    if (ttl !== undefined && type === "publish") refuse("ttl", "left out");
    if (maxLength !== undefined && type !== "stream") refuse("maxLength", "left out");
  });

type Options = z.output<typeof options>;
type Command = readonly [name: string, ...args: (string | Buffer | number)[]];

/** Writes each tuple to Redis. */
export const redisStoreBolt = builtin(
  { name: "redis-store", role: "bolt", summary: "Writes each tuple to Redis.", options },
  (options) =>
    batchedSink<readonly Command[]>({
      batchSize: 1000,
      async open(context) {
        const link = await openRedis(options, context);
        const address = addressOf(options);
        return {
          encode(tuple) {
            const [key = "", field = ""] = address(tuple);
            const command = commandFor(options, tuple, key, field);
            const { ttl, type } = options;
            return ttl === undefined || type === "string" ? [command] : [command, ["pexpire", key, ttl]];
          },
          write: (items) =>
            link.run("write to", context, async (client) => {
              const pipeline = client.pipeline();
              for (const [name, ...args] of items.flat()) pipeline.call(name, args);
              const errors = ((await pipeline.exec()) ?? []).map(([error]) => error);
              for (const error of errors) if (error && !isRefusal(error)) throw error;
              let next = 0;
              return items.map((commands) => {
                const refusal = commands.map(() => errors[next++]).find(Boolean);
                return (
                  refusal && new ExplainedError(`${link.name} refused the key ${commands[0]?.[1]}: ${refusal.message}`)
                );
              });
            }),
          close: () => link.close(),
        };
      },
    }),
);

function commandFor({ type, value, ttl, maxLength }: Options, tuple: AnyTuple, key: string, field: string): Command {
  if (type === "stream") {
    const trimming = maxLength === undefined ? [] : ["MAXLEN", "~", maxLength];
    const pairs =
      value === undefined
        ? exactValues(tuple).flatMap((each, index) => [tuple.fields[index] as string, payloadOf(each)])
        : [value, payloadOf(exactField(tuple, value))];
    return ["xadd", key, ...trimming, "*", ...pairs];
  }
  const stored = storedValueOf(tuple, value);
  switch (type) {
    case "string":
      return ["set", key, stored, ...(ttl === undefined ? [] : ["PX", ttl])];
    case "hash":
      return ["hset", key, field, stored];
    case "sorted-set":
      return ["zadd", key, numberIn(stored), field];
    case "geo": {
      const [longitude = "", ...latitude] = String(stored)
        .replace(/^\[|\]$/g, "")
        .split(/[:,]/);
      return ["geoadd", key, numberIn(longitude), numberIn(latitude.join()), field];
    }
    default:
      return [{ list: "rpush", set: "sadd", hyperloglog: "pfadd", publish: "publish" }[type], key, stored];
  }
}

/** In these places Redis would take a word, such as `NX`, for an option. */
function numberIn(stored: string | Buffer): string {
  const text = String(stored).trim();
  if (text === "" || Number.isNaN(Number(text))) throw new ExplainedError(`${JSON.stringify(text)} is not a number`);
  return text;
}
