import { Buffer } from "node:buffer";
import type { Channel, ChannelModel, ConsumeMessage } from "amqplib";
import { z } from "zod";
import { builtin } from "../../topology/builtin.ts";
import type { Fields } from "../../topology/component.ts";
import { describe } from "../../topology/describe.ts";
import type { Value } from "../../values/value.ts";
import { giveBackOption, isToGoBack, prefetchOption, SPOUT_OPTIONS } from "../shared/message.ts";
import { readable } from "../shared/rejects.ts";
import type { Session } from "../shared/session.ts";
import { sourceSpout } from "../shared/source-spout.ts";
import { type Loan, type Receive, subscribedSource } from "../shared/subscribed-source.ts";
import { connectionOptions, nameOption, openAmqp } from "./connection.ts";

const MAX_HEADER_DEPTH = 8;

/** @documented */
export const spoutOptions = z.strictObject({
  queue: nameOption.min(1).describe("The queue's name."),
  declare: z
    .enum(["classic", "quorum"])
    .optional()
    .describe("Makes a durable queue of this type if there is none. Unset: it must exist."),
  prefetch: prefetchOption(1000),
  requeueAfter: giveBackOption,
  ...SPOUT_OPTIONS,
});

/** Consumes a queue of an AMQP 0-9-1 broker, such as RabbitMQ. */
export const amqpSpout = builtin(
  {
    name: "amqp",
    role: "spout",
    summary: "Consumes a queue of an AMQP 0-9-1 broker, such as RabbitMQ.",
    options: connectionOptions.extend(spoutOptions.shape),
  },
  (options) =>
    sourceSpout<{ readonly value: Value; readonly routingKey: string; readonly headers: Fields }, Loan>({
      outputs: ["value", "routingKey", "headers"],
      retry: options.retry,
      open: (context) =>
        subscribedSource(options.format, context, (receive) =>
          openAmqp(
            options,
            context,
            (connection) => connection.createChannel(),
            async (channel, session, connection) => {
              if (options.declare) await declareIfAbsent(options, channel, connection);
              return consume(options, channel, session, receive);
            },
          ),
        ),
    }),
);

type SpoutOptions = z.output<typeof spoutOptions>;

/** The broker refuses to declare a queue that it has with other arguments, and closes a channel that asks for one it lacks. */
async function declareIfAbsent({ queue, declare }: SpoutOptions, channel: Channel, connection: ChannelModel) {
  const spare = (await connection.createChannel()).on("error", () => {});
  if (await spare.checkQueue(queue).catch(() => false)) await spare.close();
  else await channel.assertQueue(queue, declare === "quorum" ? { arguments: { "x-queue-type": declare } } : {});
}

async function consume(options: SpoutOptions, channel: Channel, session: Session, receive: Receive) {
  const { queue, requeueAfter, retry } = options;
  function deliver(message: ConsumeMessage): void {
    const { routingKey, deliveryTag } = message.fields;
    const loan: Loan = {
      session,
      position: { queue, routingKey, deliveryTag },
      // One that is rejected goes on to the queue's dead-letter exchange, if it has one.
      ack: (isRejected) => (isRejected ? channel.reject(message, false) : channel.ack(message)),
      givesBack(delivery) {
        const isDue = isToGoBack(delivery, requeueAfter, retry);
        if (isDue) channel.reject(message, true);
        return isDue;
      },
    };
    receive(message.content, loan, routingKey, plain(message.properties.headers ?? {}, MAX_HEADER_DEPTH));
  }
  await channel.prefetch(options.prefetch);
  const cancelled = () => session.end(new Error(`the queue ${describe(queue)} was deleted, or its node is down`));
  await channel.consume(queue, (message) => (message ? deliver(message) : cancelled()));
  return { session };
}

/** A header as JSON could hold it. The client gives a timestamp as `{ "!": "timestamp", value }`. */
function plain(value: unknown, depth: number): Value {
  if (typeof value !== "object" || value === null) return (value ?? null) as Value;
  if (Buffer.isBuffer(value)) return readable(value);
  if (depth === 0) return null;
  if (Array.isArray(value)) return value.map((each) => plain(each, depth - 1));
  if ("!" in value && "value" in value) return plain(value.value, depth - 1);
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, plain(each, depth - 1)]));
}
