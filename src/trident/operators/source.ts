import type { HostContext } from "../../engine/hosting.ts";
import { Turns } from "../../engine/turns.ts";
import type { Value, Values } from "../../values/value.ts";
import type { BatchSpout } from "../contracts.ts";
import { checkedRow } from "../rows.ts";
import { NO_ROWS, type Operator, type Scope } from "./operator.ts";
import { Relay } from "./relay.ts";

/** Small enough that later steps work on a batch's first rows while its last are being read. */
const CHUNK_ROWS = 512;

/** A spout's emitter. It takes one row, which holds the plan, for each batch that the spout has a part in. */
export async function source(spout: BatchSpout, context: HostContext): Promise<Operator> {
  const emitter = await spout.emitter(context);
  const turns = new Turns();

  async function emitBatch(plan: Value, scope: Scope): Promise<Values[]> {
    const relay = new Relay(context.clock, (rows) => scope.emit(rows));
    let chunk: Values[] = [];
    const emit = (row: Values) => {
      if (chunk.push(checkedRow(row, spout.fields)) < CHUNK_ROWS) return;
      relay.push(chunk);
      chunk = [];
    };
    await emitter.emit(plan, { emit, ready: () => relay.drained().then(() => scope.ready()) }, scope.batch);
    await relay.drained();
    return chunk;
  }

  return {
    stage: (scope) => ({
      take: (rows) => turns.take(async () => (scope.isAbandoned ? NO_ROWS : emitBatch(rows[0]?.[0] as Value, scope))),
    }),
    success: (plan, txid) => turns.take(() => emitter.success?.(plan, txid)),
    close: () => emitter.close?.(),
  };
}
