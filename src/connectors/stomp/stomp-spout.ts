import { z } from "zod";
import { builtin } from "../../topology/builtin.ts";
import type { Value } from "../../values/value.ts";
import { prefetchOption, SPOUT_OPTIONS } from "../shared/message.ts";
import { headersOption } from "../shared/publishing.ts";
import { sourceSpout } from "../shared/source-spout.ts";
import { type Loan, type Receive, subscribedSource } from "../shared/subscribed-source.ts";
import type { StompClient } from "./client.ts";
import { connectionOptions, openStomp } from "./connection.ts";

/** @documented */
export const spoutOptions = z.strictObject({
  destination: z.string().min(1).describe("Such as `/queue/orders` or `/topic/news`."),
  headers: headersOption(z.string(), ["destination", "id", "ack", "receipt"]).describe(
    "More headers for the subscription, such as `selector`.",
  ),
  clientId: z.string().min(1).optional().describe("For a durable subscription to a topic. It allows one task."),
  prefetch: prefetchOption(1000),
  ...SPOUT_OPTIONS,
});

/** Consumes a queue or a topic of a JMS broker, over STOMP. */
export const stompSpout = builtin(
  {
    name: "stomp",
    role: "spout",
    summary: "Consumes a queue or a topic of a JMS broker, over STOMP.",
    options: connectionOptions.extend(spoutOptions.shape),
  },
  (options) =>
    sourceSpout<{ readonly value: Value; readonly headers: Readonly<Record<string, string>> }, Loan>({
      outputs: ["value", "headers"],
      retry: options.retry,
      // Every subscriber to a topic gets every message.
      config:
        options.clientId || options.destination.startsWith("/topic/") ? { "topology.max.task.parallelism": 1 } : {},
      open: (context) =>
        subscribedSource(options.format, context, (receive) =>
          openStomp(options, context, (client) => subscribe(options, client, receive)),
        ),
    }),
);

async function subscribe(options: z.output<typeof spoutOptions>, client: StompClient, receive: Receive): Promise<void> {
  const { destination, prefetch } = options;
  client.onMessage = ({ ack: id = "", subscription: _, ...headers }, body) => {
    const position = { destination, id: headers["message-id"] ?? id };
    // Never a NACK, which one broker takes for "discard" and another for "requeue".
    const ack = () => client.tell("ACK", { headers: { id } });
    receive(body, { session: client.session, position, ack }, headers);
  };
  const window = { "activemq.prefetchSize": String(prefetch), "prefetch-count": String(prefetch) };
  const headers = { ...window, ...options.headers, destination, id: "0", ack: "client-individual" };
  await client.request("SUBSCRIBE", { headers });
}
