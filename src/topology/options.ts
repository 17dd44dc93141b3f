// Options are declared once, as a zod schema. Their types, their checks, the YAML schema and the docs come from it.
import { z } from "zod";
import { describe } from "./describe.ts";
import { A_DURATION, DURATION, durationMs } from "./duration.ts";
import { suggest } from "./suggest.ts";

/** A mistake in the option at `path`. `message` is a whole sentence but for its subject, such as `is 3. It must be text.` */
export interface OptionFault {
  readonly path: readonly (string | number)[];
  readonly message: string;
}

export type CheckedOptions<T> = { readonly options: T } | { readonly faults: readonly OptionFault[] };

const CREDENTIALS = /(^|\.)(password|passphrase|token|sasl|tls\.key)$/;

/** Text with a unit, so that nobody has to guess it. Read as milliseconds. */
export const duration = z.string({ error: A_DURATION }).regex(DURATION, { error: A_DURATION }).transform(durationMs);

/** An option that only TypeScript can give. */
export function callback<F>(): z.ZodCustom<F, F> {
  return z.custom<F>((given) => typeof given === "function", { error: "a function" });
}

/** A schema's own `error` text completes the sentence "It must be ...". */
export function checkOptions<S extends z.ZodType>(schema: S, given: unknown): CheckedOptions<z.output<S>> {
  const result = schema.safeParse(given ?? {}, { reportInput: true, error: expectationOf });
  return result.success ? { options: result.data } : { faults: result.error.issues.flatMap(faultsOf) };
}

function faultsOf(issue: z.core.$ZodIssue): OptionFault[] {
  const path = issue.path as (string | number)[];
  if (issue.code === "unrecognized_keys") {
    const known = issue.message.split("\n");
    return issue.keys.map((key) => ({ path: [...path, key], message: `is unknown. ${suggest(key, known)}` }));
  }
  if (issue.code === "invalid_union") {
    // If the value has the shape of just one alternative, the mistake lies within that.
    const [meant, ...others] = issue.errors.filter((issues) =>
      issues.every((each) => each.path.length > 0 || each.code === "unrecognized_keys"),
    );
    if (meant && others.length === 0)
      return meant.flatMap((each) => faultsOf({ ...each, path: [...path, ...each.path] }));
  }
  if (issue.input !== undefined && CREDENTIALS.test(path.join("."))) {
    return [
      { path, message: `has a wrong value, which is not shown since it may be secret. It must be ${issue.message}.` },
    ];
  }
  const found = issue.input === undefined ? "missing" : describe(issue.input);
  return [{ path, message: `is ${found}. It must be ${issue.message}.` }];
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  ...{ string: "text", number: "a number", int: "a whole number", boolean: "true or false" },
  ...{ array: "a list", object: "a map", record: "a map" },
};

function expectationOf(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "unrecognized_keys":
      return Object.keys((issue.inst as z.ZodObject).shape).join("\n");
    case "invalid_type":
      return TYPE_NAMES[issue.expected] ?? issue.expected;
    case "invalid_value":
      return `one of ${issue.values.map(describe).join(", ")}`;
    case "too_small":
      return issue.origin === "number" ? `${issue.inclusive ? "at least" : "above"} ${issue.minimum}` : "not empty";
    case "too_big":
      return `${issue.inclusive ? "at most" : "below"} ${issue.maximum}`;
    default:
      return undefined;
  }
}

/** The rest of a sentence about a component, as `Definition.fault` wants it. */
export function faultText({ path, message }: OptionFault): string {
  return path.length === 0 ? `has options that ${message}` : `has an option "${path.join(".")}" that ${message}`;
}
