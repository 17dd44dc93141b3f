import type { Address } from "../../../thrift/address.ts";
import { byTopic, partitionName, type TopicPartition } from "./client.ts";
import type { Cluster } from "./cluster.ts";

export interface Committed {
  /** Of the next record to read. */
  readonly offset: number;
  readonly metadata: string | null | undefined;
}

/** A consumer group as a place to keep offsets. Like Storm's spout, we never join it. */
export class Group {
  readonly name: string;
  readonly #cluster: Cluster;
  #coordinator: Address | undefined;

  constructor(cluster: Cluster, id: string) {
    this.#cluster = cluster;
    this.name = id;
  }

  /** By `partitionName`, for those partitions that have an offset. */
  committed(places: readonly TopicPartition[]): Promise<Map<string, Committed>> {
    const topics = byTopic(places).map(([name, each]) => ({ name, partitionIndexes: each.map((p) => p.partition) }));
    const { api } = this.#cluster.client.offsetFetchV8;
    return this.#atCoordinator(async (coordinator) => {
      const wanted = [{ groupId: this.name, memberEpoch: -1, topics }];
      const { groups } = await this.#cluster.ask(coordinator, "control", (to) => api.async(to, wanted, true));
      const found = new Map<string, Committed>();
      for (const group of groups) this.#check(group.errorCode);
      for (const { name: topic, partitions } of groups.flatMap((group) => group.topics)) {
        for (const { partitionIndex: partition, errorCode, committedOffset, metadata } of partitions) {
          this.#check(errorCode);
          const offset = Number(committedOffset);
          if (offset >= 0) found.set(partitionName({ topic, partition }), { offset, metadata });
        }
      }
      return found;
    });
  }

  commit(offsets: readonly (TopicPartition & { readonly offset: number })[], metadata: string): Promise<void> {
    const wanted = byTopic(offsets).map(([name, each]) => ({
      name,
      partitions: each.map(({ partition, offset }) => ({
        ...{ partitionIndex: partition, committedOffset: BigInt(offset) },
        ...{ committedLeaderEpoch: -1, committedMetadata: metadata },
      })),
    }));
    const { api } = this.#cluster.client.offsetCommitV8;
    return this.#atCoordinator(async (at) => {
      const { topics } = await this.#cluster.ask(at, "control", (to) => api.async(to, this.name, -1, "", null, wanted));
      for (const { errorCode } of topics.flatMap(({ partitions }) => partitions)) this.#check(errorCode);
    });
  }

  async #atCoordinator<T>(work: (coordinator: Address) => Promise<T>): Promise<T> {
    try {
      this.#coordinator ??= await this.#find();
      return await work(this.#coordinator);
    } catch (error) {
      this.#coordinator = undefined;
      throw error;
    }
  }

  async #find(): Promise<Address> {
    const { api } = this.#cluster.client.findCoordinatorV4;
    const { coordinators } = await this.#cluster.askAny((to) => api.async(to, 0, [this.name]));
    for (const { errorCode } of coordinators) this.#check(errorCode);
    return coordinators[0] as Address;
  }

  #check(code: number): void {
    this.#cluster.check(code, `group "${this.name}"`);
  }
}

/** In the form that Storm's spout writes and reads. It tells a restart of a task from a new run of the topology. */
export function commitMetadata(topologyId: string, taskId: number): string {
  return JSON.stringify({ topologyId, taskId, threadName: "shamal" });
}

export function isCommittedBy(topologyId: string, { metadata }: Committed): boolean {
  return metadata?.includes(`"topologyId":${JSON.stringify(topologyId)}`) ?? false;
}
