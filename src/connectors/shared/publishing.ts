// What the sinks share that send messages to a broker.
import { z } from "zod";
import { ExplainedError } from "../../engine/errors.ts";
import type { AnyTuple } from "../../topology/component.ts";
import type { Sink } from "./batched-sink.ts";
import type { Caller, Link } from "./link.ts";
import { type InSession, Refusal } from "./session.ts";
import { compileQuoted, templateOption, valueOption } from "./template.ts";

const HEADER_NAME = /^[A-Za-z][\w.-]{0,199}$/;

/** `reserved` are the names of headers that the protocol acts on. */
export function headersOption<Value extends z.ZodType>(value: Value, reserved: readonly string[]) {
  return z
    .record(z.string(), value)
    .superRefine((headers, context) => {
      const message = `a map whose names are of letters, digits, "_", "." and "-", and none of ${reserved.join(", ")}`;
      const input = Object.keys(headers).find((name) => !HEADER_NAME.test(name) || reserved.includes(name));
      if (input !== undefined) context.addIssue({ code: "custom", input, message });
    })
    .default({});
}

export function messageOptions(reservedHeaders: readonly string[]) {
  return {
    value: valueOption,
    headers: headersOption(templateOption, reservedHeaders).describe(
      "Headers by name. In a value, `{word}` stands for that field.",
    ),
    contentType: z.string().min(1).max(255).optional().describe("The type of the body, such as `application/json`."),
    persistent: z.boolean().default(true).describe("Whether the broker is to keep the message through a restart."),
    batchSize: z.int().min(1).default(500).describe("The most messages that are sent before all are confirmed."),
  };
}

export function compileHeaders(headers: Readonly<Record<string, string>>, check = (text: string) => text) {
  const templates = Object.entries(headers).map(([name, text]) => [name, compileQuoted(text, check)] as const);
  return (tuple: AnyTuple) => Object.fromEntries(templates.map(([name, template]) => [name, template(tuple)]));
}

export interface Publisher<Message> extends InSession {
  /** Resolves once the broker has it. A `Refusal` is for good; any other error is waited out. */
  send(message: Message): Promise<unknown>;
  goodbye(): Promise<unknown>;
}

/** Sends a batch at once, and again whatever of it was not confirmed. */
export function publishing<Message>(link: Link<Publisher<Message>>, caller: Caller): Omit<Sink<Message>, "encode"> {
  let latest: Publisher<Message> | undefined;

  async function publish(messages: readonly Message[], indexes: readonly number[], refusals: unknown[]): Promise<void> {
    let left = indexes;
    await link.run("write to", caller, async (publisher) => {
      latest = publisher;
      const outcomes = await Promise.allSettled(left.map((index) => publisher.send(messages[index] as Message)));
      let passing: unknown;
      left = left.filter((index, at, sent) => {
        const outcome = outcomes[at];
        if (outcome?.status !== "rejected") return false;
        const { reason } = outcome;
        if (!(reason instanceof Refusal)) passing ??= reason;
        else if (reason !== publisher.session.failure || sent.length === 1) {
          refusals[index] = new ExplainedError(`${link.name} refused the message: ${reason.message}`);
        }
        return refusals[index] === undefined;
      });
      if (passing) throw passing;
    });
    // The broker hung up over one of these, and did not say which.
    for (const index of left) await publish(messages, [index], refusals);
  }

  return {
    async write(messages) {
      const refusals: unknown[] = [];
      await publish(messages, [...messages.keys()], refusals);
      return refusals;
    },
    async close() {
      await latest?.session.leave(latest.goodbye);
      link.close();
    },
  };
}
