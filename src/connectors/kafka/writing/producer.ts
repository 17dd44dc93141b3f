import { ExplainedError } from "../../../engine/errors.ts";
import { groupBy } from "../../shared/chunks.ts";
import { partitionName } from "../protocol/client.ts";
import { Cluster, type Owner } from "../protocol/cluster.ts";
import { KafkaFault } from "../protocol/faults.ts";
import { produce } from "../protocol/produce.ts";
import { type Outgoing, writeBatch } from "../protocol/write-batch.ts";
import { Backlog } from "./backlog.ts";
import type { WriteSettings } from "./options.ts";
import { partitionOfKey } from "./partitioner.ts";
import { Topics } from "./topics.ts";

/** Faults that some record of a batch is to blame for. */
const BAD_RECORD = new Set(["MESSAGE_TOO_LARGE", "RECORD_LIST_TOO_LARGE", "INVALID_RECORD", "INVALID_TIMESTAMP"]);
/** The broker has lost track of this producer's numbering. */
const LOST_TRACK = new Set(["OUT_OF_ORDER_SEQUENCE_NUMBER", "UNKNOWN_PRODUCER_ID", "INVALID_PRODUCER_EPOCH"]);
const SEQUENCES = 2 ** 31;

interface Identity {
  readonly producerId: bigint;
  readonly producerEpoch: number;
  /** The number of each partition's next record. */
  readonly next: Map<string, number>;
}

/** An idempotent producer: sending a batch again, after a lost answer, does not write it twice. */
export class Producer {
  readonly #cluster: Cluster;
  readonly #settings: WriteSettings;
  readonly #topics: Topics;
  #identity: Identity | undefined;
  #writes = Math.floor(Math.random() * 2 ** 20);

  private constructor(cluster: Cluster, settings: WriteSettings) {
    this.#cluster = cluster;
    this.#settings = settings;
    this.#topics = new Topics(cluster, settings.topic);
  }

  static open(settings: WriteSettings, owner: Owner): Promise<Producer> {
    return Cluster.open(settings, owner, async (cluster) => {
      if (!cluster.client.compressionsAlgorithms[settings.compression].available) {
        throw new ExplainedError('zstd needs Node 22.15 or later, or Deno. Set "compression" to "lz4"');
      }
      const producer = new Producer(cluster, settings);
      await producer.#topics.learn(settings.topic === undefined ? [] : [settings.topic]);
      await cluster.retrying("write to Kafka", () => producer.#identify());
      return producer;
    });
  }

  /** Resolves once every in-sync replica has the records, but for those that it gives an error for. No calls overlap. */
  async write(records: readonly Outgoing[]): Promise<Map<Outgoing, Error>> {
    const refused = new Map<Outgoing, Error>();
    const byTopic = groupBy(records, ({ topic }) => topic);
    const unusable = await this.#topics.learn([...byTopic.keys()]);
    this.#writes++;
    let backlogs = [...byTopic].flatMap(([topic, each]) => {
      const error = unusable.get(topic);
      if (error) for (const record of each) refused.set(record, error);
      return error ? [] : this.#divide(topic, each);
    });
    const sendAll = async () => {
      for (; backlogs.length > 0; backlogs = backlogs.filter(({ isEmpty }) => !isEmpty)) {
        await this.#sendRound(backlogs, refused);
      }
    };
    await this.#cluster.retrying("write to Kafka", sendAll).catch((error) => {
      // A batch may have been written unanswered, and its numbers must not be used for other records.
      this.#identity = undefined;
      throw error;
    });
    return refused;
  }

  close(): void {
    this.#cluster.close();
  }

  /** Records with no key stay together, and the next write takes another partition. */
  #divide(topic: string, records: readonly Outgoing[]): Backlog[] {
    const leaders = this.#cluster.leadersOf(topic);
    const led = [...leaders.keys()].filter((partition) => leaders[partition]);
    const sticky = led[this.#writes % led.length] ?? 0;
    const groups = groupBy(records, ({ key }) => (key ? partitionOfKey(key, leaders.length) : sticky));
    return [...groups].map(([partition, each]) => new Backlog({ topic, partition }, each));
  }

  /** One batch for each partition. It ends only when every leader has answered or failed. */
  async #sendRound(backlogs: readonly Backlog[], refused: Map<Outgoing, Error>): Promise<void> {
    const identity = await this.#identify();
    const open = backlogs.filter(({ isEmpty }) => !isEmpty);
    const sent = [...groupBy(open, ({ place }) => this.#cluster.leaderOf(place))].map(async ([leader, led]) => {
      const parcels = led.map(({ place, head }) => {
        const sequence = { ...identity, first: identity.next.get(partitionName(place)) ?? 0 };
        return { ...place, batch: writeBatch(this.#cluster.client, head, sequence, this.#settings.compression) };
      });
      const faults = await produce(this.#cluster, leader, parcels);
      return led.flatMap((each) => this.#settle(each, faults.get(partitionName(each.place)), identity, refused) ?? []);
    });
    const outcomes = await Promise.allSettled(sent);
    const [fault] = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? outcome.reason : outcome.value));
    if (fault) throw fault;
  }

  /** Gives the fault back if the round must fail for it. */
  #settle(backlog: Backlog, fault: KafkaFault | undefined, { next }: Identity, refused: Map<Outgoing, Error>) {
    const { head, place } = backlog;
    if (fault === undefined || fault.id === "DUPLICATE_SEQUENCE_NUMBER") {
      const name = partitionName(place);
      next.set(name, ((next.get(name) ?? 0) + head.length) % SEQUENCES);
      backlog.advance();
    } else if (LOST_TRACK.has(fault.id ?? "")) {
      this.#identity = undefined;
      return new KafkaFault(fault.message, true);
    } else if (!BAD_RECORD.has(fault.id ?? "")) {
      return fault;
    } else if (head.length > 1) {
      backlog.halve();
    } else {
      refused.set(head[0] as Outgoing, new ExplainedError(`Kafka refused it: ${fault.message}`));
      backlog.advance();
    }
    return undefined;
  }

  async #identify(): Promise<Identity> {
    if (this.#identity) return this.#identity;
    const { api } = this.#cluster.client.initProducerIdV3;
    const { errorCode, producerId, producerEpoch } = await this.#cluster.askAny((to) =>
      api.async(to, null, 0, -1n, -1),
    );
    this.#cluster.check(errorCode, "asking for a producer id");
    this.#identity = { producerId, producerEpoch, next: new Map() };
    return this.#identity;
  }
}
