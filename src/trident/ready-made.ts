import type { z } from "zod";
import type { About } from "../topology/builtin.ts";
import { checkOptions, faultText } from "../topology/options.ts";
import { secretsConfig, withSecrets } from "../topology/secret-options.ts";
import type { BatchSpout } from "./contracts.ts";

/** A ready-made Trident spout. TypeScript calls it; YAML names it as a `source`, and gives the same options. */
export interface ReadyMadeSpout<S extends z.ZodType = z.ZodType, Spout = BatchSpout> {
  (options: z.input<S>): Spout;
  /** @internal */
  readonly about: Omit<About<S>, "role">;
}

/** As `builtin` is for an ordinary component: `define` gets checked options, and again with the secrets' values. */
export function readyMadeSpout<S extends z.ZodType, Spout extends BatchSpout<unknown>>(
  about: Omit<About<S>, "role">,
  define: (options: z.output<S>) => Spout,
): ReadyMadeSpout<S, Spout> {
  const defineChecked = (given: unknown): Spout => {
    const checked = checkOptions(about.options, given);
    if ("options" in checked) return define(checked.options);
    return { fault: checked.faults.map(faultText).join(" It also ") } as Spout;
  };
  const make = (given: z.input<S>): Spout => {
    const [spout, secrets] = [defineChecked(given), secretsConfig(given)];
    if (spout.fault || Object.keys(secrets).length === 0) return spout;
    const resolved = ({ config }: Parameters<Spout["emitter"]>[0]) => {
      const real = defineChecked(withSecrets(given, config));
      if (real.fault) throw new Error(`with its secrets in place, the spout ${real.fault}`);
      return real;
    };
    const parts: Pick<BatchSpout, "coordinator" | "emitter"> = {
      coordinator: (context) => resolved(context).coordinator(context),
      emitter: (context) => resolved(context).emitter(context),
    };
    return { ...spout, ...parts, config: { ...spout.config, ...secrets } };
  };
  return Object.assign(make, { about });
}
