import type { z } from "zod";
import type { AnyTuple } from "../../topology/component.ts";
import { compileTemplate, templateOption } from "../shared/template.ts";

export const KEY_OPTIONS = {
  key: templateOption.describe("The key, in which `{word}` stands for that field of the tuple."),
  field: templateOption.optional().describe("The field of a hash, or the member of a set, written likewise."),
};

export const TYPES = ["string", "hash", "list", "set", "sorted-set", "hyperloglog", "geo"] as const;

interface Keyed {
  readonly type: string;
  readonly key: string;
  readonly field?: string | undefined;
}

/** The types in `needing` must have a `field`, and no other may. */
export function checkField(needing: readonly string[]) {
  return ({ type, field }: Keyed, context: z.RefinementCtx): void => {
    if (needing.includes(type) === (field !== undefined)) return;
    const message =
      field === undefined ? `text such as "{word}", since the type is ${type}` : `left out, since the type is ${type}`;
    context.addIssue({ code: "custom", path: ["field"], input: field, message });
  };
}

/** The key, and the field if there is one, as the first arguments of a command. */
export function addressOf({ key, field }: Keyed): (tuple: AnyTuple) => string[] {
  const templates = (field === undefined ? [key] : [key, field]).map(compileTemplate);
  return (tuple) => templates.map((template) => template(tuple));
}
