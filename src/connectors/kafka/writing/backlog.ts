import { chunksByWeight } from "../../shared/chunks.ts";
import type { TopicPartition } from "../protocol/client.ts";
import type { Outgoing } from "../protocol/write-batch.ts";

/** Just under what a broker takes by default. A topic that takes less has its batches halved. */
const MAX_BATCH_BYTES = 1_000_000;

/** What one write still has for one partition, cut into batches. */
export class Backlog {
  readonly place: TopicPartition;
  /** The next to send is last. */
  readonly #batches: Outgoing[][];

  constructor(place: TopicPartition, records: readonly Outgoing[]) {
    this.place = place;
    this.#batches = chunksByWeight(records, ({ maxBytes }) => maxBytes, MAX_BATCH_BYTES).reverse();
  }

  get isEmpty(): boolean {
    return this.#batches.length === 0;
  }

  get head(): Outgoing[] {
    return this.#batches.at(-1) as Outgoing[];
  }

  advance(): void {
    this.#batches.pop();
  }

  /** To find the record for which a batch was refused. */
  halve(): void {
    this.#batches.push(this.head.splice(0, this.head.length >> 1));
  }
}
