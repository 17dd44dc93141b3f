import { z } from "zod";
import { MAX_PORT, namesLoopback } from "../../../thrift/address.ts";
import { timeoutOption, tokenOption } from "../options.ts";

const pem = z.string().min(1);

export const spoutOptions = z
  .strictObject({
    port: z
      .int()
      .min(0)
      .max(MAX_PORT)
      .describe("The first task's port. Each further task takes the next. 0 takes any."),
    host: z.string().min(1).default("127.0.0.1").describe("The address to listen on: `0.0.0.0` for all."),
    token: tokenOption.describe("What every request must show. Best given as a [secret](secrets.md)."),
    open: z.boolean().default(false).describe("Accepts that, with no token, whoever reaches `host` may post."),
    tls: z
      .strictObject({
        cert: pem.describe("The server's certificate: a PEM file, or its text."),
        key: pem.describe("Its private key: a PEM file, or its text as a secret."),
        passphrase: z.string().optional().describe("Unlocks `key`."),
      })
      .optional()
      .describe("Takes HTTPS, and nothing else."),
    format: z
      .enum(["auto", "json", "text", "bytes"])
      .default("auto")
      .describe("How a body is read. `auto` goes by its `Content-Type`."),
    split: z
      .boolean()
      .default(true)
      .describe("Makes a tuple of each line, or item of a list. When false, of the body."),
    maxBodyBytes: z
      .int()
      .min(1)
      .max(2 ** 28)
      .default(2 ** 23)
      .describe("The largest body, both as it is sent and unpacked."),
    maxRequests: z.int().min(1).default(1000).describe("How many requests may wait for their answers in one task."),
    replays: z.int().min(0).default(2).describe("How often a tuple that fails is replayed before its request fails."),
    timeout: timeoutOption
      .optional()
      .describe("How long a request may wait for its answer. Unset: `topology.message.timeout.secs`."),
  })
  .superRefine(({ host, token, open }, context) => {
    if (namesLoopback(host) || token !== undefined || open) return;
    const message = 'a loopback address, unless there is a "token", or "open: true" to let anybody post';
    context.addIssue({ code: "custom", path: ["host"], input: host, message });
  });

export type SpoutOptions = z.output<typeof spoutOptions>;
