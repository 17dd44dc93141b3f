// What a request brings, checked against a schema.

import type { Context } from "hono";
import { z } from "zod";
import { bodyOf } from "../../http/message.ts";
import { MAX_I32 } from "../../thrift/types.ts";
import { checkOptions } from "../../topology/options.ts";
import { type Env, Refusal } from "./refusal.ts";

const MAX_BODY_BYTES = 64 * 1024;

export function whole(min: number, max = MAX_I32) {
  const error = `a whole number from ${min} to ${max}`;
  return z.number({ error }).refine((value) => Number.isInteger(value) && value >= min && value <= max, { error });
}

/** A whole number in a query or a path, where all is text. */
export function wholeText(min: number, max?: number) {
  return z.preprocess((text) => (/^-?\d+$/.test(String(text)) ? Number(text) : text), whole(min, max));
}

export function text(maxLength: number) {
  return z
    .string()
    .min(1)
    .max(maxLength, { error: `at most ${maxLength} characters long` });
}

/** `part` names where `given` came from, such as `query`. */
export function checked<S extends z.ZodType>(schema: S, given: unknown, part: string): z.output<S> {
  const result = checkOptions(schema, given);
  if ("options" in result) return result.options;
  const sentences = result.faults.map(({ path, message }) =>
    path.length === 0 ? `the ${part} ${message}` : `"${path.join(".")}" in the ${part} ${message}`,
  );
  throw new Refusal(400, sentences.join(" "));
}

/** A key with no value counts as absent, as a form sends it for an empty field. */
export function queryOf<S extends z.ZodType>(context: Context<Env>, schema: S): z.output<S> {
  const given = Object.entries(context.req.query()).filter(([, value]) => value !== "");
  return checked(schema, Object.fromEntries(given), "query");
}

/** An empty body counts as `{}`. */
export async function jsonOf<S extends z.ZodType>(context: Context<Env>, schema: S): Promise<z.output<S>> {
  const body = await bodyOf(context.env.incoming, MAX_BODY_BYTES);
  if (body === undefined) throw new Refusal(413, `the body is too large. Send at most ${MAX_BODY_BYTES} bytes.`);
  return checked(schema, body.length === 0 ? {} : parsed(body.toString()), "body");
}

function parsed(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new Refusal(400, "the body is not JSON. Send one JSON object.");
  }
}
