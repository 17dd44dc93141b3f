import type { Verdict } from "../engine/ledger.ts";
import type { Observer } from "../engine/observer.ts";
import type { Fields } from "../topology/component.ts";
import type { Value, Values } from "../values/value.ts";

/** What one component has emitted and settled. */
export class Trace {
  readonly byStream = new Map<string, Fields[]>();
  readonly acked: Fields[] = [];
  readonly failed: Fields[] = [];

  /** For one task, since message ids are a task's own. */
  observer(): Observer {
    const tracked = new Map<unknown, Fields[]>();
    return {
      emitted: ({ stream, fields }, values, _taskIds, messageKey) => {
        const tuple = byName(fields, values);
        append(this.byStream, stream, tuple);
        if (messageKey !== undefined) append(tracked, messageKey, tuple);
      },
      settled: ({ fields, values }, verdict) => this.#settled(byName(fields, values), verdict),
      resolved: (messageKey, verdict) => this.#settled(tracked.get(messageKey)?.shift(), verdict),
    };
  }

  #settled(tuple: Fields | undefined, verdict: Verdict): void {
    if (tuple) (verdict === "acked" ? this.acked : this.failed).push(tuple);
  }
}

function byName(fields: readonly string[], values: Values): Fields {
  return Object.fromEntries(fields.map((field, index) => [field, values[index] as Value]));
}

function append<Key>(lists: Map<Key, Fields[]>, key: Key, tuple: Fields): void {
  const list = lists.get(key);
  if (list) list.push(tuple);
  else lists.set(key, [tuple]);
}
