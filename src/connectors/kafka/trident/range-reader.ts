import { ExplainedError } from "../../../engine/errors.ts";
import type { HostContext } from "../../../engine/hosting.ts";
import type { RowOutput } from "../../../trident/contracts.ts";
import type { PartitionReader } from "../../../trident/spouts/partitioned.ts";
import type { Values } from "../../../values/value.ts";
import { Reject } from "../../shared/rejects.ts";
import { FatalInput } from "../../shared/source-spout.ts";
import type { ReadSettings } from "../options.ts";
import { placeOf } from "../protocol/client.ts";
import { Cluster } from "../protocol/cluster.ts";
import { KafkaFault } from "../protocol/faults.ts";
import { Cursor } from "../reading/cursor.ts";
import { refill } from "../reading/refill.ts";
import { type RowMaker, rowMaker } from "../reading/rows.ts";
import type { OffsetRange } from "./planner.ts";

/** After that the batch fails, and an opaque spout goes on without the partition. */
const PATIENCE_MS = 5000;
const FETCH_WAIT_MS = 100;

/** Emits ranges of offsets. What a fetch brings beyond one range is kept for the next. */
export class RangeReader implements PartitionReader<OffsetRange> {
  readonly #cluster: Cluster;
  readonly #context: HostContext;
  readonly #outOfRange: ReadSettings["outOfRange"];
  readonly #rowOf: RowMaker;
  readonly #cursors = new Map<string, Cursor>();

  private constructor(cluster: Cluster, settings: ReadSettings, context: HostContext) {
    this.#cluster = cluster;
    this.#context = context;
    // The rest of a range is wanted, wherever the next will begin.
    this.#outOfRange = settings.outOfRange === "fail" ? "fail" : "earliest";
    this.#rowOf = rowMaker(settings, context.settings["shamal.value.max.depth"]);
  }

  static open(settings: ReadSettings, context: HostContext): Promise<RangeReader> {
    return Cluster.open(settings, context, async (cluster) => new RangeReader(cluster, settings, context));
  }

  async emit(name: string, [from, to]: OffsetRange, out: RowOutput): Promise<void> {
    const kept = this.#cursors.get(name);
    const cursor = kept?.position === from ? kept : new Cursor(this.#cluster.client, placeOf(name), from);
    this.#cursors.delete(name);
    try {
      for (this.#emitFetched(cursor, to, out); cursor.position < to; this.#emitFetched(cursor, to, out)) {
        await out.ready();
        await this.#cluster.retrying("read from Kafka", () => this.#fetch(cursor, to), PATIENCE_MS);
      }
    } catch (error) {
      const fatal = [error, (error as Error).cause].find((each) => each instanceof FatalInput);
      if (fatal) this.#context.abort(fatal);
      throw error;
    }
    this.#cursors.set(name, cursor);
  }

  close(): void {
    this.#cluster.close();
  }

  #emitFetched(cursor: Cursor, to: number, out: RowOutput): void {
    for (let record = cursor.next(to); record; record = cursor.next(to)) {
      const row = this.#rowOf(record, cursor);
      if (row instanceof Reject) row.setAside(`offset ${record.offset} of ${cursor.name}`, this.#context);
      else out.emit(row as Values);
    }
  }

  async #fetch(cursor: Cursor, to: number): Promise<void> {
    const cluster = this.#cluster;
    const before = cursor.fetchOffset;
    if (!cluster.leadersOf(cursor.topic)[cursor.partition]) await cluster.describe([cursor.topic]);
    await refill(cluster, cluster.leaderOf(cursor), [cursor], { waitMs: FETCH_WAIT_MS, outOfRange: this.#outOfRange });
    if (cursor.fetchOffset > before) return;
    const message = `${cursor.name} has nothing at offset ${before}, though a batch reaches to ${to}`;
    throw cursor.fetchOffset === before ? new KafkaFault(message, true) : new ExplainedError(message);
  }
}
