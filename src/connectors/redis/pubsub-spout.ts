import type { Buffer } from "node:buffer";
import type { Redis } from "ioredis";
import { z } from "zod";
import { plural } from "../../engine/errors.ts";
import type { HostContext } from "../../engine/hosting.ts";
import { builtin } from "../../topology/builtin.ts";
import type { Value } from "../../values/value.ts";
import { decoderFor } from "../shared/decode.ts";
import { contentOf, SPOUT_OPTIONS } from "../shared/message.ts";
import { Delivery, type Source } from "../shared/source.ts";
import { sourceSpout } from "../shared/source-spout.ts";
import { connectionOptions, openRedis, type RedisLink } from "./connection.ts";

/** Past this the socket is left unread, and messages wait at the server. */
const MAX_WAITING_BYTES = 2 ** 22;
const BYTES_PER_MESSAGE = 200;

const names = z.array(z.string().min(1)).default([]);

/** @documented */
export const pubsubOptions = z.strictObject({
  channels: names.describe("The channels to subscribe to."),
  patterns: names.describe("Patterns of channels, such as `news.*`."),
  ...SPOUT_OPTIONS,
});

const options = connectionOptions.extend(pubsubOptions.shape).superRefine(({ channels, patterns }, context) => {
  const message = 'a list of channels, unless there are "patterns"';
  if (channels.length + patterns.length === 0)
    context.addIssue({ code: "custom", path: ["channels"], input: [], message });
});

/** Emits what is published to Redis channels while it is connected. */
export const redisPubSubSpout = builtin(
  { name: "redis-pubsub", role: "spout", summary: "Emits what is published to Redis channels.", options },
  (options) =>
    sourceSpout<{ readonly value: Value; readonly channel: string }, string>({
      outputs: ["value", "channel"],
      retry: options.retry,
      // Every subscriber gets every message.
      config: { "topology.max.task.parallelism": 1 },
      open: async (context) => subscription(options, await openRedis(options, context), context),
    }),
);

async function subscription(
  given: z.output<typeof options>,
  link: RedisLink,
  context: HostContext,
): Promise<Source<string>> {
  const decode = decoderFor(given.format, context.settings["shamal.value.max.depth"]);
  const waiting: Delivery<string>[] = [];
  let waitingBytes = 0;
  let subscriber: Redis | undefined;
  let wake = () => {};

  function receive(name: Buffer, bytes: Buffer): void {
    const channel = name.toString();
    waiting.push(new Delivery(contentOf(bytes, decode, { channel }, channel), channel));
    waitingBytes += bytes.length + BYTES_PER_MESSAGE;
    if (waitingBytes >= MAX_WAITING_BYTES) subscriber?.stream.pause();
    wake();
  }

  const subscribe = () =>
    link.run("subscribe to", context, async (client) => {
      client.on("messageBuffer", receive).on("pmessageBuffer", (_pattern, name, bytes) => receive(name, bytes));
      client.on("end", () => wake());
      if (given.channels.length > 0) await client.subscribe(...given.channels);
      if (given.patterns.length > 0) await client.psubscribe(...given.patterns);
      subscriber = client;
    });

  await subscribe().catch((error) => {
    link.close();
    throw error;
  });
  return {
    positionOf: (channel) => ({ channel }),
    async read() {
      subscriber?.stream.resume();
      if (waiting.length === 0 && subscriber?.status === "end") {
        context.log.warn(`lost its connection to ${link.name}. What is published until it is back is not received`);
        await subscribe();
      }
      if (waiting.length === 0) await new Promise<void>((resolve) => (wake = resolve));
      waitingBytes = 0;
      return waiting.splice(0);
    },
    close() {
      if (waiting.length > 0) context.log.warn(`stopped with ${plural(waiting.length, "message")} not emitted`);
      link.close();
    },
  };
}
