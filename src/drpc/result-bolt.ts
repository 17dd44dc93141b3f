import { z } from "zod";
import { ExplainedError } from "../engine/errors.ts";
import { builtin } from "../topology/builtin.ts";
import type { AnyTuple } from "../topology/component.ts";
import { sourceOf } from "../values/admit.ts";
import { encodeJson } from "../values/json-encode.ts";
import type { Exact } from "../values/value.ts";
import { answeringBolt } from "./answering-bolt.ts";

/** Text is the answer as it is. Any other value is written as JSON, with its numbers spelt as they were emitted. */
export function resultText({ values }: AnyTuple, index: number): string {
  const value = values[index];
  return typeof value === "string" ? value : encodeJson(((sourceOf(values) ?? values) as Exact[])[index] as Exact);
}

/** A bolt that answers a call, from a result and the spout's `return-info`. */
export const drpcResult = builtin(
  {
    name: "drpc-result",
    role: "bolt",
    summary: "Answers a call. It reads two fields: the result, and the `return-info` that the spout emitted.",
    options: z.strictObject({}).optional(),
  },
  () =>
    answeringBolt((tuple, exchange) => {
      const { fields, values, component } = tuple;
      if (fields.length < 2) {
        const fix = "Emit two: the result, and the return-info of the request.";
        throw new ExplainedError(`"${component}" emits the fields [${fields.join(", ")}]. ${fix}`);
      }
      // Storm goes by position alone. The name, where it is given, makes the order free.
      const named = fields.indexOf("return-info");
      const at = named === -1 ? 1 : named;
      exchange.answer(values[at] as string, resultText(tuple, at === 0 ? 1 : 0));
    }),
);
