import { ExplainedError, plural } from "../../../engine/errors.ts";
import type { HostContext } from "../../../engine/hosting.ts";
import { MAX_METRICS } from "../../../engine/insight/task-metrics.ts";
import type { Fields } from "../../../topology/component.ts";
import type { Link } from "../../shared/acked-run.ts";
import { repeat } from "../../shared/periods.ts";
import { Delivery, type Source } from "../../shared/source.ts";
import { FatalInput } from "../../shared/source-spout.ts";
import { Cluster } from "../protocol/cluster.ts";
import { listOffsets } from "../protocol/offsets.ts";
import { Assignment, type AssignmentSettings } from "./assignment.ts";
import { gaugesOf, type PartitionLag } from "./lag-gauges.ts";
import { Prefetcher } from "./prefetcher.ts";
import { positionOf, type RowMaker, rowMaker } from "./rows.ts";
import type { Share } from "./share.ts";

const LAST_COMMIT_PATIENCE_MS = 3000;
const COMMIT_CHECK_MS = 50;
const GAUGE_LAG_MS = 5000;

export interface SourceSettings extends AssignmentSettings {
  readonly guarantee: "at-least-once" | "at-most-once";
  readonly commitEvery: number;
  readonly logLagEvery: number;
}

export interface Receipt {
  readonly share: Share;
  readonly offset: number;
  readonly link: Link<number> | undefined;
}

/** One task's records from Kafka. */
export class KafkaSource implements Source<Receipt> {
  readonly #cluster: Cluster;
  readonly #settings: SourceSettings;
  readonly #context: HostContext;
  readonly #assignment: Assignment;
  readonly #prefetcher: Prefetcher;
  readonly #rowOf: RowMaker;
  #turn = 0;
  #committedAtMs = performance.now();
  #wake = () => {};

  private constructor(cluster: Cluster, settings: SourceSettings, context: HostContext) {
    this.#cluster = cluster;
    this.#settings = settings;
    this.#context = context;
    this.#assignment = new Assignment(cluster, settings, context);
    this.#rowOf = rowMaker(settings, context.settings["shamal.value.max.depth"]);
    this.#prefetcher = new Prefetcher(cluster, settings.outOfRange, {
      wanted: () => this.#assignment.shares.flatMap((share) => (share.isPaused ? [] : share.cursor)),
      fetched: () => this.#wake(),
      failed: (error) => this.#fail(error),
    });
  }

  static open(settings: SourceSettings, context: HostContext): Promise<KafkaSource> {
    return Cluster.open(settings, context, (cluster) => new KafkaSource(cluster, settings, context).#start());
  }

  async read(wanted: number): Promise<readonly Delivery<Receipt>[] | undefined> {
    while (!this.#cluster.owner.signal.aborted) {
      const deliveries = this.#take(wanted);
      this.#prefetcher.topUp();
      if (deliveries.length > 0 && this.#settings.guarantee === "at-most-once") await this.#commit();
      if (deliveries.length > 0) return deliveries;
      const { shares } = this.#assignment;
      if (!this.#settings.follow && shares.every(({ cursor, stop }) => cursor.position >= stop)) return undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    return [];
  }

  acked({ share, link }: Receipt): void {
    if (link) share.run.ack(link);
  }

  positionOf({ share, offset }: Receipt): Fields {
    return positionOf(share.cursor, offset);
  }

  async close(): Promise<void> {
    try {
      await this.#commit(LAST_COMMIT_PATIENCE_MS);
    } catch (error) {
      this.#context.log.warn(`${(error as Error).message}. What was acked since the last commit will be read again`);
    } finally {
      this.#cluster.close();
    }
  }

  async #start(): Promise<this> {
    const every = (ms: number, work: () => Promise<void>) =>
      void repeat(ms, this.#cluster.owner.signal, work).catch((error) => this.#fail(error));
    await this.#discover();
    every(this.#settings.discoverEvery, () => this.#discover());
    every(Math.min(COMMIT_CHECK_MS, this.#settings.commitEvery), () => this.#commitIfDue());
    every(this.#settings.logLagEvery, () => this.#logLag());
    every(Math.min(GAUGE_LAG_MS, this.#settings.logLagEvery), () => this.#gaugeLag());
    return this;
  }

  /** Partitions take turns to go first. */
  #take(wanted: number): Delivery<Receipt>[] {
    const { shares } = this.#assignment;
    const isTracked = this.#settings.guarantee === "at-least-once";
    const deliveries: Delivery<Receipt>[] = [];
    for (let left = shares.length; left > 0 && deliveries.length < wanted; left--) {
      this.#turn = (this.#turn + 1) % shares.length;
      const share = shares[this.#turn] as Share;
      const { cursor, run, limit } = share;
      while (deliveries.length < wanted) {
        const record = cursor.next(limit);
        if (record === undefined) break;
        const { offset } = record;
        run.skipTo(offset);
        const link = isTracked ? run.add(offset + 1) : undefined;
        deliveries.push(new Delivery(this.#rowOf(record, cursor), { share, offset, link }));
      }
      run.skipTo(cursor.position);
    }
    return deliveries;
  }

  async #discover(): Promise<void> {
    await this.#cluster.retrying("read from Kafka", () => this.#assignment.update());
    this.#wake();
  }

  async #commitIfDue(): Promise<void> {
    const isHeldBack = this.#assignment.shares.some((share) => share.isPaused);
    if (isHeldBack || performance.now() - this.#committedAtMs >= this.#settings.commitEvery) await this.#commit();
  }

  async #commit(giveUpMs?: number): Promise<void> {
    if (this.#assignment.isCommitted) return;
    await this.#cluster.retrying("commit offsets to Kafka", () => this.#assignment.commit(), giveUpMs);
    this.#committedAtMs = performance.now();
    this.#wake();
  }

  async #logLag(): Promise<void> {
    const lags = await this.#lags();
    const lag = lags.reduce((sum, each) => sum + each.lag, 0);
    if (lag > 0) this.#context.log.info(`lags by ${plural(lag, "offset")} in ${plural(lags.length, "partition")}`);
  }

  async #gaugeLag(): Promise<void> {
    const gauges = (await this.#lags()).flatMap(gaugesOf).slice(0, MAX_METRICS);
    for (const [name, value] of gauges) this.#context.metrics.gauge(name, value);
  }

  async #lags(): Promise<PartitionLag[]> {
    const { shares } = this.#assignment;
    const cursors = shares.map(({ cursor }) => cursor);
    // An outage is reported by the reading.
    const ends = await listOffsets(this.#cluster, cursors, "latest").catch(() => new Map<string, number>());
    return shares.flatMap(({ cursor: { name, topic, partition }, run }) => {
      const end = ends.get(name);
      return end === undefined ? [] : [{ topic, partition, end, lag: Math.max(0, end - run.mark) }];
    });
  }

  #fail(error: unknown): void {
    if (this.#cluster.owner.signal.aborted) return;
    if (error instanceof ExplainedError && error.cause instanceof FatalInput) this.#context.abort(error.cause);
    else this.#context.crash(error);
  }
}
