import { isCount } from "../../topology/checks/finding.ts";
import { A_DURATION, durationMs } from "../../topology/duration.ts";
import { secretsConfig, withSecrets } from "../../topology/secret-options.ts";
import { isStoreSpec, opensTables } from "../../topology/state-use.ts";
import type { Edge, OperatorContext, Step } from "../graph.ts";
import { type WindowPlan, window } from "../operators/window.ts";
import { A_STORE, isStore } from "../state/store-option.ts";
import { combineFirst, partsOf, resultFields } from "./aggregating.ts";
import type { Call } from "./call.ts";

export function addWindow(call: Call, edge: Edge, keys: readonly number[], options: unknown, given: unknown[]): Step {
  const { name = "window", store, ...size } = call.options(options, ["length", "slide", "name", "store"]);
  const { unit, length, slide } = sizeOf(call, size);
  call.expect(isStore(store), store, `as "store" ${A_STORE}`);
  const [storedAs, parts, isTime] = [call.storedName(name), partsOf(call, given, edge.from.fields), unit === "ms"];
  // All of a batch has one time, so its rows can be combined before they are sent.
  const partial = isTime ? combineFirst(call, edge, keys, parts) : undefined;
  const input = partial ?? { edge, keys };
  const fields = partial ? undefined : edge.from.fields;
  // Steps that share a component share its config, so the store's secrets go under a path of their own.
  const named = { [`window#${storedAs}`]: store as WindowPlan["store"] };
  const plan = { unit, length, slide, keys: input.keys, parts, fields };
  return call.add([call.route(input.edge, { type: "key", indexes: input.keys })], {
    fields: resultFields(edge, keys, parts, isTime ? ["windowStart", "windowEnd"] : []),
    open(context: OperatorContext) {
      const [resolved] = Object.values(isStoreSpec(store) ? withSecrets(named, context.config) : named);
      return window({ ...plan, store: resolved }, { ...context, stateName: name as string });
    },
    storedAs,
    config: { ...opensTables(...Object.values(named)), ...(isStoreSpec(store) && secretsConfig(named)) },
    keepsState: true,
    holdsRows: true,
    isInCommit: true,
    timer: isTime ? { lengthMs: length, slideMs: slide } : undefined,
    // Rows from several tasks may come in another order in a replay, and so fall into other windows.
    guarantee: isTime ? "transactional" : "opaque",
  });
}

function sizeOf(call: Call, given: Readonly<Record<string, unknown>>): Pick<WindowPlan, "unit" | "length" | "slide"> {
  const unit = typeof given.length === "string" ? "ms" : "rows";
  const read = (size: unknown) => (unit === "rows" ? size : typeof size === "string" && durationMs(size)) as number;
  const [length, slide] = [read(given.length), read(given.slide ?? given.length)];
  if (call.expect(isCount(length), given.length, `as "length" a number of rows, or ${A_DURATION}`)) {
    const kind = unit === "ms" ? "a duration" : "a number of rows";
    call.expect(isCount(slide) && slide <= length, given.slide, `as "slide" ${kind} that is no longer than the length`);
  }
  return { unit, length, slide };
}
