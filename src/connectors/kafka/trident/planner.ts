import { ExplainedError } from "../../../engine/errors.ts";
import type { HostContext } from "../../../engine/hosting.ts";
import { END } from "../../../trident/contracts.ts";
import type { PartitionPlanner } from "../../../trident/spouts/partitioned.ts";
import { groupBy } from "../../shared/chunks.ts";
import { reasonOf } from "../../shared/retry.ts";
import type { ReadSettings } from "../options.ts";
import { partitionName, placeOf, type TopicPartition } from "../protocol/client.ts";
import { Cluster } from "../protocol/cluster.ts";
import { isTransient } from "../protocol/faults.ts";
import { commitMetadata, Group } from "../protocol/group.ts";
import { listOffsets } from "../protocol/offsets.ts";
import { type Bounds, withinLog } from "../reading/out-of-range.ts";
import { Subscription } from "../reading/subscription.ts";

/** Offsets, without the second. It is a stored format, inside Trident's metadata. */
export type OffsetRange = readonly [from: number, to: number];

export interface BatchSettings extends ReadSettings {
  readonly group?: string | undefined;
  readonly batchSize: number;
}

/** Cuts each partition into ranges of offsets. */
export class KafkaPlanner implements PartitionPlanner<OffsetRange> {
  readonly #cluster: Cluster;
  readonly #settings: BatchSettings;
  readonly #context: HostContext;
  readonly #subscription: Subscription;
  readonly #group: Group | undefined;
  #places: readonly TopicPartition[] = [];
  #discoveredAtMs = Number.NEGATIVE_INFINITY;
  /** Where a partition that no batch has read begins, and where the input ends. */
  readonly #spans = new Map<string, { readonly origin: number; readonly stop: number }>();
  /** As of this batch, or why a partition is out of reach. */
  readonly #bounds = new Map<string, Bounds | Error>();

  private constructor(cluster: Cluster, settings: BatchSettings, context: HostContext) {
    this.#cluster = cluster;
    this.#settings = settings;
    this.#context = context;
    this.#subscription = new Subscription(cluster, settings);
    this.#group = settings.group === undefined ? undefined : new Group(cluster, settings.group);
  }

  static open(settings: BatchSettings, context: HostContext): Promise<KafkaPlanner> {
    return Cluster.open(settings, context, async (cluster) => {
      const planner = new KafkaPlanner(cluster, settings, context);
      await cluster.retrying("read from Kafka", () => planner.#discover());
      return planner;
    });
  }

  async partitions(): Promise<readonly string[]> {
    const isTroubled = [...this.#bounds.values()].some((each) => each instanceof Error);
    if (performance.now() - this.#discoveredAtMs >= (isTroubled ? 500 : this.#settings.discoverEvery)) {
      // An outage shows in the partitions, and is reported with them.
      await this.#discover().catch((error) => isTransient(error) || Promise.reject(error));
    }
    const byLeader = groupBy(this.#places, ({ topic, partition }) => this.#cluster.leadersOf(topic)[partition]);
    this.#bounds.clear();
    await Promise.all([...byLeader.values()].map((places) => this.#measure(places)));
    return this.#places.map(partitionName);
  }

  next(name: string, previous: OffsetRange | undefined): OffsetRange | undefined | typeof END {
    const { origin, stop } = this.#spans.get(name) as { origin: number; stop: number };
    const bounds = this.#bounds.get(name) as Bounds | Error;
    if (bounds instanceof Error) throw bounds;
    const from = this.#within(bounds, name, previous?.[1] ?? origin);
    const to = Math.max(from, Math.min(from + this.#settings.batchSize, bounds.latest, stop));
    // An empty range puts a new position on record, or a restart would find "latest" somewhere else.
    if (to > from || from !== previous?.[1]) return [from, to];
    return from >= stop ? END : undefined;
  }

  /** The group only mirrors Trident's metadata, for those who watch its lag, so a failure here costs nothing. */
  async success(ranges: ReadonlyMap<string, OffsetRange>): Promise<void> {
    const { topologyId, taskId, log } = this.#context;
    const offsets = [...ranges].map(([name, [, offset]]) => ({ ...placeOf(name), offset }));
    await this.#group?.commit(offsets, commitMetadata(topologyId, taskId)).catch((error) => {
      log.warnOnce("commit", `cannot commit offsets to Kafka: ${reasonOf(error)}. Batches go on`);
    });
  }

  close(): void {
    this.#cluster.close();
  }

  #within(bounds: Bounds, name: string, offset: number): number {
    try {
      return withinLog(bounds, name, offset, this.#settings.outOfRange, this.#context.log);
    } catch (error) {
      this.#context.abort(error);
      throw error;
    }
  }

  async #discover(): Promise<void> {
    const { start, follow } = this.#settings;
    const hasBegun = this.#discoveredAtMs > Number.NEGATIVE_INFINITY;
    if (hasBegun) this.#discoveredAtMs = performance.now();
    const places = await this.#subscription.partitions();
    if (hasBegun && !follow) return;
    const found = places.filter((place) => !this.#spans.has(partitionName(place)));
    const [stored, starts, stops] = await Promise.all([
      found.length > 0 ? this.#group?.committed(found) : undefined,
      listOffsets(this.#cluster, found, hasBegun && start === "latest" ? "earliest" : start),
      follow ? undefined : listOffsets(this.#cluster, found, "latest"),
    ]);
    for (const [name, offset] of starts) {
      const stop = stops?.get(name) ?? Number.POSITIVE_INFINITY;
      this.#spans.set(name, { origin: stored?.get(name)?.offset ?? offset, stop });
    }
    this.#places = places;
    this.#discoveredAtMs = performance.now();
  }

  async #measure(places: readonly TopicPartition[]): Promise<void> {
    const names = places.map(partitionName);
    try {
      const ask = (point: "earliest" | "latest") => listOffsets(this.#cluster, places, point);
      const [earliest, latest] = await Promise.all([ask("earliest"), ask("latest")]);
      for (const name of names)
        this.#bounds.set(name, { earliest: earliest.get(name), latest: latest.get(name) } as Bounds);
    } catch (error) {
      for (const name of names) this.#bounds.set(name, new ExplainedError(reasonOf(error)));
    }
  }
}
