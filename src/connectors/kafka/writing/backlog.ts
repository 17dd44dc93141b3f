import type { TopicPartition } from "../protocol/client.ts";
import type { Outgoing } from "../protocol/write-batch.ts";

/** Just under what a broker takes by default. A topic that takes less has its batches halved. */
const MAX_BATCH_BYTES = 1_000_000;

/** What one write still has for one partition, cut into batches. */
export class Backlog {
  readonly place: TopicPartition;
  /** The next to send is last. */
  readonly #batches: Outgoing[][] = [];

  constructor(place: TopicPartition, records: readonly Outgoing[]) {
    this.place = place;
    let room = 0;
    for (const record of records) {
      if (record.maxBytes > room) {
        this.#batches.push([]);
        room = MAX_BATCH_BYTES;
      }
      this.head.push(record);
      room -= record.maxBytes;
    }
    this.#batches.reverse();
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
