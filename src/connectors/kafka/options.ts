// The options that Kafka's spouts and sinks share.

import { z } from "zod";
import type { Address } from "../../thrift/address.ts";
import { callback, duration } from "../../topology/options.ts";
import { decodingOption } from "../shared/decode.ts";
import { period } from "../shared/periods.ts";
import { tlsOption } from "../shared/tls.ts";

const DEFAULT_PORT = 9092;
/** Java's clients let a listener's name stand before an address, and ignore it. */
const ADDRESS = /^(?:\w+:\/\/)?(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?$/i;
export const TOPIC_NAME = /^(?!\.\.?$)[\w.-]{1,249}$/;
export const TOPIC_RULE = "up to 249 letters, digits, dots, dashes and underscores";

/** A list, or text with commas, which a placeholder can fill. */
function listOf(isItem: (item: string) => boolean, expected: string) {
  const itemsOf = (given: string | readonly string[]) =>
    [given].flat().flatMap((text) => text.split(",").flatMap((item) => item.trim() || []));
  return z
    .union([z.string(), z.array(z.string()).readonly()], { error: expected })
    .refine((given) => itemsOf(given).length > 0 && itemsOf(given).every(isItem), expected)
    .transform((given) => [...new Set(itemsOf(given))]);
}

function addressOf(text: string): Address | undefined {
  const [, ipv6, host = ipv6, port = DEFAULT_PORT] = ADDRESS.exec(text) ?? [];
  return host !== undefined && Number(port) > 0 && Number(port) < 2 ** 16 ? { host, port: Number(port) } : undefined;
}

const sasl = z
  .strictObject({
    mechanism: z
      .enum(["plain", "scram-sha-256", "scram-sha-512", "oauthbearer"])
      .default("plain")
      .describe("With `plain` and `oauthbearer`, only `tls` hides the credentials."),
    username: z.string().min(1).optional().describe("The user."),
    password: z.string().min(1).optional().describe("Best given as a [secret](secrets.md)."),
    token: z
      .union([z.string().min(1), callback<() => string | Promise<string>>()], { error: "text, or a function" })
      .optional()
      .describe("For `oauthbearer`: the token, or a function that gets a fresh one."),
  })
  .superRefine((given, context) => {
    for (const key of given.mechanism === "oauthbearer" ? (["token"] as const) : (["username", "password"] as const)) {
      const message = `given, for the mechanism "${given.mechanism}"`;
      if (given[key] === undefined) context.addIssue({ code: "custom", path: [key], input: undefined, message });
    }
  });

export const brokersOption = listOf((item) => addressOf(item) !== undefined, 'addresses, such as "kafka1:9092"')
  .transform((items) => items.map((item) => addressOf(item) as Address))
  .describe("Some brokers of the cluster, each as `host:port`.");

export const connectionOptions = z.strictObject({
  tls: tlsOption,
  sasl: sasl.optional().describe("Logs in to the brokers."),
  clientId: z.string().min(1).default("shamal").describe("What brokers call this client, in logs and quotas."),
  requestTimeout: duration
    .refine((ms) => ms >= 1000, 'at least "1s"')
    .prefault("30s")
    .describe("A broker that is silent for this long is connected to afresh."),
});

export type ConnectionSettings = z.output<typeof connectionOptions> & { readonly brokers: readonly Address[] };

export const topicOption = z.string().regex(TOPIC_NAME, `a topic's name: ${TOPIC_RULE}`);

export const RECORD_FIELDS = ["topic", "partition", "offset", "key", "value", "timestamp", "headers"] as const;

function tryRegExp(text: string): RegExp | undefined {
  try {
    return new RegExp(`^(?:${text})$`);
  } catch {
    return undefined;
  }
}

const START = '"earliest", "latest", or a time with its zone, such as "2030-01-31T12:00:00Z"';

const isTime = (text: string) => z.iso.datetime({ offset: true }).safeParse(text).success;

export const readOptions = z.strictObject({
  brokers: brokersOption,
  topics: listOf((item) => TOPIC_NAME.test(item), `names of topics, each ${TOPIC_RULE}`)
    .optional()
    .describe("The topics to read."),
  pattern: z
    .string()
    .refine((text) => tryRegExp(text) !== undefined, "a regular expression")
    .transform((text) => tryRegExp(text) as RegExp)
    .optional()
    .describe("In place of `topics`: a regular expression that the whole of a topic's name matches."),
  start: z
    .union([z.enum(["earliest", "latest"]), z.string().refine(isTime, START)], { error: START })
    .transform((given) => (given === "earliest" || given === "latest" ? given : Math.max(0, Date.parse(given))))
    .prefault("earliest")
    .describe("Where to begin in a partition that has no stored offset. A time is written `2030-01-31T12:00:00Z`."),
  outOfRange: z
    .enum(["earliest", "latest", "fail"])
    .default("earliest")
    .describe("Where to go on, with a warning, when the log no longer has the next offset."),
  fields: z
    .array(z.enum(RECORD_FIELDS))
    .min(1)
    .readonly()
    .default(RECORD_FIELDS.slice(0, 5))
    .describe("The fields to emit. There are also `timestamp`, in epoch milliseconds, and `headers`, a map."),
  format: decodingOption.default("text").describe("How a value is decoded. A tombstone's is null."),
  keyFormat: decodingOption.default("text").describe("How a key is decoded. A missing one is null."),
  follow: z.boolean().default(true).describe("When false, it finishes where the topics ended as it started."),
  discoverEvery: period.prefault("5s").describe("How often to look for new partitions and topics."),
});

export type ReadSettings = z.output<typeof readOptions> & ConnectionSettings;

export function checkSubscription({ topics, pattern }: Partial<ReadSettings>, context: z.RefinementCtx): void {
  if ((topics === undefined) !== (pattern === undefined)) return;
  const message = topics ? 'left out, since "pattern" is given' : 'given, or else "pattern"';
  context.addIssue({ code: "custom", path: ["topics"], input: topics, message });
}
