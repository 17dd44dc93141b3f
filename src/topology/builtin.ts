import type { z } from "zod";
import type { NativeCode, TaskContext } from "./component.ts";
import type { ComponentDefinition } from "./definition.ts";
import { checkOptions, faultText } from "./options.ts";
import { RECIPES } from "./recipe.ts";
import { secretsConfig, withSecrets } from "./secret-options.ts";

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
  /** @internal */
  readonly about: About<S>;
}

/**
 * `define` gets checked options, with defaults filled in. It must do no I/O: that belongs in the task. If the options
 * refer to secrets, it is called again for each task, with their values.
 */
export function builtin<S extends z.ZodType, D extends ComponentDefinition>(
  about: About<S>,
  define: (options: z.output<S>) => D,
): Builtin<S, D> {
  const defineChecked = (given: unknown) => checkedDefinition(about, given, define);
  const make = (given: z.input<S>): D => {
    const [definition, secrets] = [defineChecked(given), secretsConfig(given)];
    if (definition.fault || !definition.code) return definition;
    const createWithSecrets = (context: TaskContext) => {
      const { code, fault } = defineChecked(withSecrets(given, context.config));
      if (fault) throw new Error(`with its secrets in place, it ${fault}`);
      return code?.create(context);
    };
    const code = { ...definition.code, ...(Object.keys(secrets).length > 0 && { create: createWithSecrets }) };
    RECIPES.set(code as NativeCode, { name: about.name, options: given });
    return { ...definition, config: { ...definition.config, ...secrets }, code };
  };
  return Object.assign(make, { about });
}

/** If the options are wrong, the definition holds only the fault, which validation reports with the component's id. */
export function checkedDefinition<S extends z.ZodType, D extends ComponentDefinition>(
  { role, options }: Pick<About<S>, "role" | "options">,
  given: unknown,
  define: (options: z.output<S>) => D,
): D {
  const checked = checkOptions(options, given);
  if ("options" in checked) return define(checked.options);
  const fault = checked.faults.map(faultText).join(" It also ");
  return { role, streams: [], config: {}, code: {}, fault } as unknown as D;
}
