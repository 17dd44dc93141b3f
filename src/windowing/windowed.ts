import type { z } from "zod";
import type { HostContext } from "../engine/hosting.ts";
import { builtin } from "../topology/builtin.ts";
import type { BoltCode } from "../topology/component.ts";
import type { BoltDefinition, Front } from "../topology/definition.ts";
import { definitionFault } from "../topology/definition-fault.ts";
import { DEFAULT_STREAM } from "../topology/spec.ts";
import type { FieldsRead, ResultOf, StrayStreams } from "./field-types.ts";
import { inputFaults } from "./inputs.ts";
import { resultFieldsOf, windowOptions } from "./options.ts";
import { STRAY_STREAMS } from "./strays.ts";
import { WindowBolt } from "./window-bolt.ts";

/** What `windowed` gathers, for how long, and what it computes. */
export type WindowOptions = z.input<typeof windowOptions>;

type Known<O> = O & { readonly [Stray in Exclude<keyof O, keyof WindowOptions>]: never };

export const windowBuiltin = builtin(
  { name: "window", role: "bolt", summary: "Gathers tuples into windows, and emits each.", options: windowOptions },
  (plan): BoltDefinition => {
    const lists = Object.entries({ [DEFAULT_STREAM]: resultFieldsOf(plan), ...STRAY_STREAMS });
    const code: BoltCode = {
      ...{ role: "bolt", acking: "manual", concurrency: 1, ordered: true },
      create: (context) => new WindowBolt(plan, context as HostContext) as unknown as ReturnType<BoltCode["create"]>,
      inputFaults: (inputs, tasks) => inputFaults(plan, inputs, tasks),
    };
    const streams = lists.map(([id, fields]) => ({ id, fields, direct: false }));
    return { role: "bolt", streams, config: { "shamal.state": true }, code };
  },
);

/**
 * A bolt that gathers tuples into windows, and emits one tuple for each: its bounds, its key, and its aggregates or
 * its `tuples`.
 *
 * ```ts
 * windowed({ length: "1m", key: "status", aggregate: { requests: "count" } })
 * ```
 */
export function windowed<const O extends WindowOptions>(
  options: Known<O>,
): BoltDefinition<FieldsRead<O>, { readonly default: ResultOf<O> } & StrayStreams>;
/** Gives those tuples to the window function instead, which is any bolt, in TypeScript or in another language. */
export function windowed<const O extends WindowOptions, S>(
  options: Known<O>,
  windowFunction: BoltDefinition<NoInfer<ResultOf<O>>, S>,
): BoltDefinition<FieldsRead<O>, S & StrayStreams>;
export function windowed(options: WindowOptions, windowFunction?: BoltDefinition): BoltDefinition {
  const definition = windowBuiltin(options);
  if (windowFunction === undefined || definition.fault) return definition;
  const fault = definitionFault(windowFunction, "bolt") ?? (windowFunction.front && HAS_WINDOW);
  if (fault) return { ...definition, fault: `has a window function that ${fault}` };
  return { ...windowFunction, front: frontOf(options) };
}

export const HAS_WINDOW = "has a window already. Make them two bolts.";

/** The options must be sound. */
export function frontOf(options: WindowOptions): Front {
  const fields = [options.key ?? []].flat();
  const grouping = fields.length > 0 ? ({ type: "fields", fields } as const) : ({ type: "local-or-shuffle" } as const);
  return { suffix: "-window", definition: windowBuiltin(options), grouping };
}
