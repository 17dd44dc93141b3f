import { z } from "zod";
import { ExplainedError } from "../../engine/errors.ts";
import { builtin } from "../../topology/builtin.ts";
import type { AnyTuple } from "../../topology/component.ts";
import { describe } from "../../topology/describe.ts";
import { batchedSink } from "../shared/batched-sink.ts";
import { compileHeaders, messageOptions, publishing } from "../shared/publishing.ts";
import { compileQuoted, storedValueOf, templateOption } from "../shared/template.ts";
import type { Frame, Headers } from "./client.ts";
import { connectionOptions, openStomp } from "./connection.ts";

/** What a broker would read as a list, a wildcard, options or another kind of destination, or would trim. */
const DESTINATION_SYNTAX = /[,*>#?/\0]|::|^[\0- ]|[\0- ]$|^ID:|^$/;

/** ActiveMQ hangs up without a word at one that it cannot parse, which would pass for an outage. */
const NUMERIC_HEADERS = {
  priority: /^\d$/,
  expires: /^\d{1,18}$/,
  timestamp: /^\d{1,18}$/,
  JMSXGroupSeq: /^-?\d{1,9}$/,
};

/** @documented */
export const sinkOptions = z.strictObject({
  destination: templateOption.describe("Such as `/queue/orders`. In it, `{word}` stands for that field of the tuple."),
  ...messageOptions(["destination", "receipt", "transaction", "content-length", "content-type", "persistent"]),
});

/** Sends each tuple to a JMS broker over STOMP, and acks it at the broker's receipt. */
export const stompSink = builtin(
  {
    name: "stomp",
    role: "bolt",
    summary: "Sends each tuple to a JMS broker, over STOMP.",
    options: connectionOptions.extend(sinkOptions.shape),
  },
  (options) =>
    batchedSink<Frame>({
      batchSize: options.batchSize,
      open: async (context) => ({
        encode: encoder(options),
        ...publishing<Frame>(await openStomp(options, context), context),
      }),
    }),
);

function encoder(options: z.output<typeof sinkOptions>): (tuple: AnyTuple) => Frame {
  const destinationOf = compileQuoted(options.destination, refusing(DESTINATION_SYNTAX, "a destination"));
  // It has no escape, and may end the frame.
  const headersOf = compileHeaders(options.headers, refusing(/\0/, "a header"));
  const { persistent, contentType } = options;
  const fixed = { persistent: String(persistent), ...(contentType && { "content-type": contentType }) };
  return (tuple) => ({
    headers: { destination: destinationOf(tuple), ...fixed, ...checkedNumbers(headersOf(tuple)) },
    body: storedValueOf(tuple, options.value),
  });
}

function checkedNumbers(headers: Headers): Headers {
  for (const [name, form] of Object.entries(NUMERIC_HEADERS)) {
    const text = headers[name];
    if (text === undefined || form.test(text)) continue;
    const rule = name === "priority" ? "a digit" : "a whole number";
    throw new ExplainedError(`the header "${name}" must be ${rule}, not ${describe(text)}`);
  }
  return headers;
}

function refusing(syntax: RegExp, place: string): (text: string) => string {
  return (text) => {
    const found = syntax.exec(text)?.[0];
    if (found === undefined) return text;
    const why = text === "" ? "it is empty" : `the broker would act on its ${JSON.stringify(found)}`;
    throw new ExplainedError(`${describe(text)} cannot be part of ${place}, since ${why}`);
  };
}
