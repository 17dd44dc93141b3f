import { Buffer } from "node:buffer";
import type { ConfirmChannel, Message } from "amqplib";
import { z } from "zod";
import { ExplainedError } from "../../engine/errors.ts";
import { builtin } from "../../topology/builtin.ts";
import type { AnyTuple } from "../../topology/component.ts";
import { describe } from "../../topology/describe.ts";
import { batchedSink } from "../shared/batched-sink.ts";
import { compileHeaders, messageOptions, publishing } from "../shared/publishing.ts";
import { Refusal, type Session } from "../shared/session.ts";
import { compileTemplate, storedValueOf, templateOption } from "../shared/template.ts";
import { connectionOptions, MAX_NAME_BYTES, nameOption, openAmqp } from "./connection.ts";

/** The client encodes headers in 64 KiB, and silently cuts what does not fit. */
const MAX_HEADER_BYTES = 60_000;
const BYTES_PER_HEADER = 6;

/** @documented */
export const sinkOptions = z.strictObject({
  exchange: nameOption.optional().describe("It must exist. Unset: the default one, whose routing keys name queues."),
  routingKey: templateOption.optional().describe("In it, `{word}` stands for that field of the tuple. Unset: empty."),
  ...messageOptions(["CC", "BCC"]),
  mandatory: z.boolean().default(true).describe("When false, a message that no queue takes is dropped in silence."),
});

const options = connectionOptions.extend(sinkOptions.shape).superRefine(({ exchange, routingKey }, context) => {
  const message = 'the name of a queue, unless there is an "exchange"';
  if (!exchange && !routingKey) context.addIssue({ code: "custom", path: ["routingKey"], input: routingKey, message });
});

type Options = z.output<typeof options>;

interface Outgoing {
  readonly routingKey: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Buffer;
}

/** Publishes each tuple to an AMQP 0-9-1 broker, and acks it once that is confirmed. */
export const amqpSink = builtin(
  { name: "amqp", role: "bolt", summary: "Publishes each tuple to an AMQP 0-9-1 broker, such as RabbitMQ.", options },
  (options) =>
    batchedSink<Outgoing>({
      batchSize: options.batchSize,
      async open(context) {
        const link = await openAmqp(
          options,
          context,
          (connection) => connection.createConfirmChannel(),
          (channel, session) => publisher(options, channel, session),
        );
        return { encode: encoder(options), ...publishing<Outgoing>(link, context) };
      },
    }),
);

function encoder({ routingKey = "", headers, value }: Options): (tuple: AnyTuple) => Outgoing {
  const [keyOf, headersOf] = [compileTemplate(routingKey), compileHeaders(headers)];
  return (tuple) => {
    const payload = storedValueOf(tuple, value);
    const body = typeof payload === "string" ? Buffer.from(payload) : payload;
    const message = { routingKey: keyOf(tuple), headers: headersOf(tuple), body };
    let headerBytes = 0;
    for (const name in headers) headerBytes += BYTES_PER_HEADER + Buffer.byteLength(name + message.headers[name]);
    checkSize("routing key", Buffer.byteLength(message.routingKey), MAX_NAME_BYTES);
    checkSize("headers", headerBytes, MAX_HEADER_BYTES);
    return message;
  };
}

function checkSize(what: string, bytes: number, limit: number): void {
  if (bytes > limit) throw new ExplainedError(`its ${what} would take ${bytes} bytes, and the limit is ${limit}`);
}

async function publisher(options: Options, channel: ConfirmChannel, session: Session) {
  const { exchange = "", persistent, mandatory, contentType } = options;
  if (exchange !== "") await channel.checkExchange(exchange);
  // A message that no queue takes is returned, with no number, and then confirmed.
  const returned: Message[] = [];
  channel.on("return", (message) => returned.push(message));
  const send = (message: Outgoing) =>
    session.expect((resolve, reject) => {
      const { routingKey, headers, body } = message;
      channel.publish(exchange, routingKey, body, { persistent, mandatory, contentType, headers }, (error) => {
        // Any other error is the channel's end, whose reason the session has.
        if (error) return error.message === "message nacked" && reject(new Error("a queue is full or down"));
        const index = returned.findIndex((each) => isSame(each, message));
        if (index === -1) return resolve();
        returned.splice(index, 1);
        reject(new Refusal(`no queue takes the routing key ${describe(routingKey)} of the exchange "${exchange}"`));
      });
    });
  return { session, send };
}

function isSame({ fields, content, properties }: Message, { routingKey, body, headers }: Outgoing): boolean {
  const hasHeader = ([name, text]: [string, string]) => properties.headers?.[name] === text.toWellFormed();
  return (
    fields.routingKey === routingKey.toWellFormed() && content.equals(body) && Object.entries(headers).every(hasHeader)
  );
}
