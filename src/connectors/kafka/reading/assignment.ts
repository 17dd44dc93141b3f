import type { HostContext } from "../../../engine/hosting.ts";
import type { ReadSettings } from "../options.ts";
import { partitionName, type TopicPartition } from "../protocol/client.ts";
import type { Cluster } from "../protocol/cluster.ts";
import { commitMetadata, Group, isCommittedBy } from "../protocol/group.ts";
import { type LogPoint, listOffsets } from "../protocol/offsets.ts";
import { Cursor } from "./cursor.ts";
import { Share } from "./share.ts";
import { Subscription } from "./subscription.ts";

export interface AssignmentSettings extends ReadSettings {
  readonly group: string;
  readonly resume: boolean;
  readonly maxUncommitted: number;
}

/** The partitions of one task, dealt out as Storm deals them, and their offsets in the group. */
export class Assignment {
  shares: readonly Share[] = [];
  readonly #cluster: Cluster;
  readonly #settings: AssignmentSettings;
  readonly #context: HostContext;
  readonly #subscription: Subscription;
  readonly #group: Group;
  #hasBegun = false;

  constructor(cluster: Cluster, settings: AssignmentSettings, context: HostContext) {
    this.#cluster = cluster;
    this.#settings = settings;
    this.#context = context;
    this.#subscription = new Subscription(cluster, settings);
    this.#group = new Group(cluster, settings.group);
  }

  get isCommitted(): boolean {
    return this.shares.every(({ run, committed }) => run.mark === committed);
  }

  async update(): Promise<void> {
    const { taskIndex, taskCount, log } = this.#context;
    const all = await this.#subscription.partitions();
    // An input that is to end keeps the partitions that it began with; only their leaders may change.
    if (this.#hasBegun && !this.#settings.follow) return;
    const mine = all.filter((_, index) => index % taskCount === taskIndex);
    const [names, held] = [new Set(mine.map(partitionName)), new Set(this.shares.map(({ cursor }) => cursor.name))];
    const gained = await this.#begin(mine.filter((place) => !held.has(partitionName(place))));
    // Stored before anything is read, or a crash would move "latest" past what has come since.
    await this.commit(gained);
    // A partition that passes to another task is read there from its last commit.
    this.shares = [...this.shares.filter(({ cursor }) => names.has(cursor.name)), ...gained];
    for (const { cursor } of gained) log.debug(`reads ${cursor.name} from offset ${cursor.position}`);
    if (!this.#hasBegun && all.length > 0 && mine.length === 0)
      log.info("is idle: there are more tasks than partitions");
    this.#hasBegun = true;
  }

  async commit(shares = this.shares): Promise<void> {
    const due = shares.filter(({ run, committed }) => run.mark !== committed);
    const offsets = due.map(({ cursor: { topic, partition }, run }) => ({ topic, partition, offset: run.mark }));
    if (due.length === 0) return;
    await this.#group.commit(offsets, commitMetadata(this.#context.topologyId, this.#context.taskId));
    for (const [index, share] of due.entries()) share.committed = offsets[index]?.offset;
  }

  async #begin(places: readonly TopicPartition[]): Promise<Share[]> {
    if (places.length === 0) return [];
    const { start, resume, follow, maxUncommitted } = this.#settings;
    // All that a new partition holds came after the start.
    const point: LogPoint = this.#hasBegun && start === "latest" ? "earliest" : start;
    const [stored, starts, ends] = await Promise.all([
      this.#group.committed(places),
      listOffsets(this.#cluster, places, point),
      follow ? undefined : listOffsets(this.#cluster, places, "latest"),
    ]);
    return places.map((place) => {
      const name = partitionName(place);
      const commit = stored.get(name);
      const isResumed = commit && (resume || isCommittedBy(this.#context.topologyId, commit));
      const cursor = new Cursor(this.#cluster.client, place, isResumed ? commit.offset : (starts.get(name) as number));
      return new Share(cursor, ends?.get(name) ?? Number.POSITIVE_INFINITY, maxUncommitted);
    });
  }
}
