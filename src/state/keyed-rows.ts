import { StartError } from "../engine/errors.ts";
import type { HostContext } from "../engine/hosting.ts";
import { groupingFault } from "../topology/checks/keyed-state.ts";
import type { StateStore, StateTable } from "../topology/state-store.ts";
import { KeyRule, type Place } from "./key-rule.ts";
import { type Codec, StateCache } from "./state-cache.ts";

const AS_TEXT: Codec<string> = { encode: (text) => text, decode: (text) => text };
const SAMPLED_ROWS = 100;

/** One task's share of a bolt's keyed state, as JSON text. */
export interface KeyedRows {
  readonly table: StateTable;
  readonly cache: StateCache<string>;
  readonly rule: KeyRule;
}

export interface KeyedOptions {
  readonly maxBytes: number;
  readonly place?: Place | undefined;
  readonly store?: StateStore | undefined;
}

export async function openKeyedRows(context: HostContext, options: KeyedOptions): Promise<KeyedRows> {
  const { maxBytes, place = context, store } = options;
  // A rebalance can raise the parallelism of a topology that was valid.
  const fault = groupingFault(place.inputs, place.taskCount);
  if (fault) throw new StartError(`it ${fault.message}`);
  const rule = new KeyRule(place);
  const table = await context.openTable(context.componentId, store);
  try {
    await checkPlacement(table, rule);
  } catch (error) {
    await table.close();
    throw error;
  }
  const ttlMs = context.settings["shamal.state.ttl.ms"];
  return { table, rule, cache: new StateCache(table, AS_TEXT, { maxBytes, ttlMs }) };
}

/** Keys that were stored under another number of grouping fields would all read as absent. */
async function checkPlacement(table: StateTable, rule: KeyRule): Promise<void> {
  let sampled = 0;
  for await (const rows of table.scan?.(rule.partitions) ?? []) {
    for (const row of rows) {
      rule.checkStored(row);
      if (++sampled >= SAMPLED_ROWS) return;
    }
  }
}
