import type { z } from "zod";
import type { ComponentDefinition } from "./definition.ts";
import { checkOptions, faultText } from "./options.ts";

export interface About<S extends z.ZodType = z.ZodType> {
  /** What YAML calls it, after `builtin:`. A spout and a bolt may share a name. */
  readonly name: string;
  readonly role: "spout" | "bolt";
  readonly summary: string;
  /** A `z.strictObject`, each of whose keys has a `.describe()`. */
  readonly options: S;
}

/** A ready-made component. TypeScript calls it; YAML names it, and gives the same options. */
export interface Builtin<S extends z.ZodType = z.ZodType, D extends ComponentDefinition = ComponentDefinition> {
  (options: z.input<S>): D;
  readonly about: About<S>;
}

/** `define` gets checked options, with defaults filled in. It must do no I/O: that belongs in the task. */
export function builtin<S extends z.ZodType, D extends ComponentDefinition>(
  about: About<S>,
  define: (options: z.output<S>) => D,
): Builtin<S, D> {
  const make = (given: z.input<S>): D => {
    const checked = checkOptions(about.options, given);
    if ("options" in checked) return define(checked.options);
    const fault = checked.faults.map(faultText).join(" It also ");
    return { role: about.role, streams: [], config: {}, code: {}, fault } as unknown as D;
  };
  return Object.assign(make, { about });
}
