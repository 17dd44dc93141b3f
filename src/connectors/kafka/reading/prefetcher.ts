import type { Address } from "../../../thrift/address.ts";
import { formatAddress } from "../../../thrift/address.ts";
import { groupBy } from "../../shared/chunks.ts";
import type { ReadSettings } from "../options.ts";
import type { Cluster } from "../protocol/cluster.ts";
import { PARTITION_FETCH_BYTES } from "../protocol/fetch.ts";
import type { Cursor } from "./cursor.ts";
import { type Refilling, refill } from "./refill.ts";

const FETCH_WAIT_MS = 500;

export interface PrefetchClient {
  /** The cursors that may move now. */
  wanted(): readonly Cursor[];
  fetched(): void;
  failed(error: unknown): void;
}

/** Keeps a fetch under way at each leader whose partitions are running low, so a slow broker holds no other back. */
export class Prefetcher {
  readonly #cluster: Cluster;
  readonly #how: Refilling;
  readonly #client: PrefetchClient;
  readonly #busy = new Set<Address>();

  constructor(cluster: Cluster, outOfRange: ReadSettings["outOfRange"], client: PrefetchClient) {
    this.#cluster = cluster;
    this.#how = { waitMs: FETCH_WAIT_MS, outOfRange };
    this.#client = client;
  }

  topUp(): void {
    for (const [leader, cursors] of this.#byLeader()) {
      if (!leader || this.#busy.has(leader)) continue;
      if (cursors.reduce((sum, cursor) => sum + cursor.bufferedBytes, 0) >= PARTITION_FETCH_BYTES) continue;
      this.#busy.add(leader);
      this.#cluster
        .retrying(`read from Kafka at ${formatAddress(leader)}`, () => this.#fetch(leader))
        .catch(this.#client.failed)
        .finally(() => {
          this.#busy.delete(leader);
          this.#client.fetched();
        });
    }
  }

  async #fetch(leader: Address): Promise<void> {
    const cursors = this.#byLeader().get(leader);
    try {
      if (cursors) await refill(this.#cluster, leader, cursors, this.#how);
    } catch (error) {
      // The other partitions may have had data.
      this.#client.fetched();
      throw error;
    }
  }

  #byLeader(): Map<Address | undefined, Cursor[]> {
    return groupBy(this.#client.wanted(), ({ topic, partition }) => this.#cluster.leadersOf(topic)[partition]);
  }
}
