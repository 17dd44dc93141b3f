import { StartError } from "../../../engine/errors.ts";
import type { Address } from "../../../thrift/address.ts";
import { formatAddress } from "../../../thrift/address.ts";
import type { TaskContext } from "../../../topology/component.ts";
import { reasonOf, retrying } from "../../shared/retry.ts";
import type { ConnectionSettings } from "../options.ts";
import { type Client, loadClient, partitionName, type TopicPartition } from "./client.ts";
import { Connections, type Lane, type Request } from "./connections.ts";
import { faultOfCode, isTransient, KafkaFault } from "./faults.ts";

const UNKNOWN_TOPIC = 3;

export type Owner = Pick<TaskContext, "log" | "signal">;

/** One task's view of a Kafka cluster: who leads each partition, and a way to ask them. */
export class Cluster {
  readonly client: Client;
  readonly owner: Owner;
  readonly #settings: ConnectionSettings;
  readonly #connections: Connections;
  readonly #closed = new AbortController();
  /** By topic and partition. A partition that is between leaders has none. */
  readonly #leaders = new Map<string, readonly (Address | undefined)[]>();
  readonly #brokers = new Map<string, Address>();
  #live: readonly Address[] = [];
  #lastToAnswer: Address | undefined;

  private constructor(client: Client, settings: ConnectionSettings, { log, signal }: Owner) {
    this.client = client;
    this.owner = { log, signal: AbortSignal.any([signal, this.#closed.signal]) };
    this.#settings = settings;
    this.#connections = new Connections(client, settings);
  }

  /** Runs `start` on a new cluster, and closes that if it fails. A refusal at this stage is not worth a restart. */
  static async open<T>(settings: ConnectionSettings, owner: Owner, start: (cluster: Cluster) => Promise<T>) {
    const cluster = new Cluster(await loadClient(), settings, owner);
    try {
      return await start(cluster);
    } catch (cause) {
      cluster.close();
      throw new StartError(reasonOf(cause), { cause });
    }
  }

  ask<T>(broker: Address, lane: Lane, request: Request<T>): Promise<T> {
    return this.#connections.ask(broker, lane, request);
  }

  async askAny<T>(request: Request<T>): Promise<T> {
    const faults: KafkaFault[] = [];
    for (const broker of new Set([this.#lastToAnswer ?? [], this.#settings.brokers, this.#live].flat())) {
      try {
        const response = await this.ask(broker, "control", request);
        this.#lastToAnswer = broker;
        return response;
      } catch (error) {
        if (!isTransient(error)) throw error;
        faults.push(error as KafkaFault);
      }
    }
    const reasons = [...new Set(faults.map(({ message }) => message))].join("; ");
    const mayBeGuarded = !this.#lastToAnswer && /closed|ECONNRESET|disconnected/.test(reasons);
    throw new KafkaFault(`${reasons}${mayBeGuarded ? '. Check that "tls" and "sasl" fit that port' : ""}`, true);
  }

  /** Waits out an outage. Leaders may have moved by each further attempt, so they are looked up again. */
  retrying<T>(what: string, attempt: () => Promise<T>, giveUpMs?: number): Promise<T> {
    let attempts = 0;
    return retrying({ ...this.owner, what, isTransient, giveUpMs }, async () => {
      if (attempts++ > 0 && this.#leaders.size > 0) await this.describe([...this.#leaders.keys()]);
      return attempt();
    });
  }

  /** Learns of these topics, or with null of all but Kafka's own. Gives the names of those that exist, sorted. */
  async describe(names: readonly string[] | null, mayCreate = false): Promise<string[]> {
    const { api } = this.client.metadataV9;
    const { brokers, topics } = await this.askAny((to) => api.async(to, names && [...names], mayCreate, false));
    const byId = new Map(brokers.map((broker) => [broker.nodeId, this.#intern(broker)]));
    this.#live = [...byId.values()];
    const found: string[] = [];
    for (const { name, errorCode, isInternal, partitions } of topics) {
      if (!name || errorCode === UNKNOWN_TOPIC || (isInternal && names === null)) continue;
      if (errorCode !== 0) throw faultOfCode(this.client, errorCode, `topic "${name}"`);
      const leaders = partitions.toSorted((a, b) => a.partitionIndex - b.partitionIndex);
      this.#leaders.set(
        name,
        leaders.map(({ leaderId }) => byId.get(leaderId)),
      );
      found.push(name);
    }
    for (const name of names ?? this.#leaders.keys()) if (!found.includes(name)) this.#leaders.delete(name);
    return found.sort();
  }

  /** By partition; empty for a topic that is not known. One broker is always the same object. */
  leadersOf(topic: string): readonly (Address | undefined)[] {
    return this.#leaders.get(topic) ?? [];
  }

  leaderOf(place: TopicPartition): Address {
    const leader = this.leadersOf(place.topic)[place.partition];
    if (leader) return leader;
    if (this.#leaders.has(place.topic)) throw new KafkaFault(`${partitionName(place)} has no leader`, true);
    throw new KafkaFault(`topic "${place.topic}" is gone`, false);
  }

  check(code: number, subject: string): void {
    if (code !== 0) throw faultOfCode(this.client, code, subject);
  }

  close(): void {
    this.#closed.abort();
    this.#connections.close();
  }

  #intern({ host, port }: Address): Address {
    const broker = this.#brokers.get(formatAddress({ host, port })) ?? { host, port };
    this.#brokers.set(formatAddress(broker), broker);
    return broker;
  }
}
