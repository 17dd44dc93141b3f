import { z } from "zod";
import { duration } from "../../../topology/options.ts";
import { isMeantAsReference } from "../../../topology/secret-reference.ts";
import { connectTimeoutOption } from "../../shared/link.ts";
import { templateOption } from "../../shared/template.ts";
import { tlsOption } from "../../shared/tls.ts";
import { timeoutOption, tokenOption } from "../options.ts";
import { readUrl } from "./url.ts";

const HIDDEN = "***";
const HEADER_NAME = /^(?!(content-length|transfer-encoding|connection)$)[\w!#$%&'*+.^`|~-]+$/i;

const url = z.string().superRefine((text, context) => {
  if (isMeantAsReference(text) || readUrl(text)) return;
  // A webhook's path is its password.
  const input = text.replace(/^(\w+:\/\/)?.*@/s, `$1${HIDDEN}@`).replace(/([^:/][/?#]).+/s, `$1${HIDDEN}`);
  const message = "a URL such as https://example.com/users/{id}, with fields only in its path and query, and no #";
  context.addIssue({ code: "custom", input, message });
});

const headers = z.record(z.string(), z.string()).superRefine((given, context) => {
  for (const [name, text] of Object.entries(given)) {
    const refuse = (message: string) => context.addIssue({ code: "custom", path: [name], input: HIDDEN, message });
    if (!HEADER_NAME.test(name)) refuse("left out, since no such header can be set");
    else if (!isMeantAsReference(text) && !(/^[ -~]+$/.test(text) && templateOption.safeParse(text).success))
      refuse('one line of ASCII, in which each field is in braces, as in "{id}", and any other brace is doubled');
  }
});

export const sinkOptions = z
  .strictObject({
    url: url.describe("Where to send. In its path and query, `{id}` stands for that field of the tuple."),
    method: z.enum(["POST", "PUT", "PATCH"]).default("POST").describe("Of every request."),
    headers: headers.default({}).describe("By name. A value may hold fields likewise, or be a secret."),
    format: z.enum(["json", "json-lines", "text"]).default("json").describe("How tuples make a body."),
    value: z.string().min(1).optional().describe("The field to send. Unset: the tuple as a JSON object."),
    batchSize: z.int().min(1).default(1).describe("The most tuples in a request."),
    concurrency: z.int().min(1).max(1000).default(8).describe("The most requests at a time, for each task."),
    timeout: timeoutOption.prefault("10s").describe("How long one attempt may take."),
    giveUpAfter: duration
      .optional()
      .describe("How long a request is retried before it counts as refused. Unset: for ever."),
    token: tokenOption.describe("Sent as `Authorization: Bearer`. Best given as a [secret](secrets.md)."),
    username: z
      .string()
      .regex(/^[^:]*$/, "text without a colon")
      .optional()
      .describe("For basic authentication."),
    password: z.string().optional().describe("Best given as a secret."),
    tls: tlsOption,
    connectTimeout: connectTimeoutOption,
  })
  .superRefine((given, context) => {
    const refuse = (name: string, input: unknown, message: string) =>
      context.addIssue({ code: "custom", path: [name], input, message });
    if (given.token !== undefined && (given.username ?? given.password) !== undefined)
      refuse("token", HIDDEN, 'left out, since there is a "username" or a "password"');
    if (given.tls && /^http:/i.test(given.url))
      refuse("url", `http://${HIDDEN}`, 'an https:// URL, since there is "tls"');
  });

export type SinkOptions = z.output<typeof sinkOptions>;
