import type { Buffer } from "node:buffer";
import { Queue } from "../../../engine/queue.ts";
import { reasonOf } from "../../shared/retry.ts";
import { FatalInput } from "../../shared/source-spout.ts";
import { AT, FLAG, MAGIC } from "../protocol/batch-format.ts";
import { type Client, partitionName, type TopicPartition } from "../protocol/client.ts";
import type { Fetched } from "../protocol/fetch.ts";
import { type KafkaRecord, readBatch } from "../protocol/read-batch.ts";

const ABORT_MARKER = 0;

interface Stretch {
  /** Undefined for a marker, an aborted batch or a leap, which only moves the position. */
  readonly batch: Buffer | undefined;
  readonly nextOffset: number;
}

/** A place in one partition, with what has been fetched beyond it. It gives only committed records. */
export class Cursor implements TopicPartition {
  readonly topic: string;
  readonly partition: number;
  readonly name: string;
  /** Every offset below it has been given or stepped over. */
  position: number;
  fetchOffset: number;
  bufferedBytes = 0;
  /** When a fetch last brought it anything. */
  servedAtMs = 0;
  readonly #client: Client;
  readonly #stretches = new Queue<Stretch>();
  #records: readonly KafkaRecord[] | undefined;
  #index = 0;

  constructor(client: Client, place: TopicPartition, offset: number) {
    this.#client = client;
    this.topic = place.topic;
    this.partition = place.partition;
    this.name = partitionName(place);
    this.position = this.fetchOffset = offset;
  }

  /** Goes on from there once the records that it holds have been given. */
  leapTo(offset: number): void {
    this.#stretches.push({ batch: undefined, nextOffset: offset });
    this.fetchOffset = offset;
  }

  /** Takes the answer to a fetch from `fetchOffset`. */
  accept({ batches, aborted }: Pick<Fetched, "batches" | "aborted">): void {
    const toBegin = aborted.toSorted((a, b) => b.firstOffset - a.firstOffset);
    const aborting = new Set<bigint>();
    for (const batch of wholeBatches(batches)) {
      if (batch[AT.magic] !== MAGIC) throw this.#unreadable(batch, "it is in a format from before Kafka 0.11");
      const nextOffset = baseOffsetOf(batch) + batch.readInt32BE(AT.lastOffsetDelta) + 1;
      const [attributes, producer] = [batch.readInt16BE(AT.attributes), batch.readBigInt64BE(AT.producerId)];
      for (let next = toBegin.at(-1); next && next.firstOffset < nextOffset; next = toBegin.at(-1)) {
        aborting.add(next.producerId);
        toBegin.pop();
      }
      const isMarker = (attributes & FLAG.control) !== 0;
      if (isMarker && this.#read(batch)[0]?.key?.readInt16BE(2) === ABORT_MARKER) aborting.delete(producer);
      const isWanted = !isMarker && !(attributes & FLAG.transactional && aborting.has(producer));
      if (nextOffset <= this.fetchOffset) continue;
      this.#stretches.push({ batch: isWanted ? batch : undefined, nextOffset });
      this.bufferedBytes += isWanted ? batch.length : 0;
      this.fetchOffset = nextOffset;
    }
  }

  /** The next record that has been fetched, if its offset is below `limit`. */
  next(limit: number): KafkaRecord | undefined {
    while (this.position < limit) {
      const stretch = this.#stretches.peek();
      if (stretch === undefined) return undefined;
      this.#records ??= stretch.batch ? this.#read(stretch.batch) : [];
      const record = this.#records[this.#index];
      if ((record ? record.offset + 1 : stretch.nextOffset) > limit) {
        this.position = limit;
      } else if (record === undefined) {
        this.position = stretch.nextOffset;
        this.bufferedBytes -= stretch.batch?.length ?? 0;
        this.#stretches.shift();
        this.#records = undefined;
        this.#index = 0;
      } else {
        this.#index++;
        if (record.offset < this.position) continue;
        this.position = record.offset + 1;
        return record;
      }
    }
    return undefined;
  }

  #read(batch: Buffer): KafkaRecord[] {
    try {
      return readBatch(this.#client, batch);
    } catch (error) {
      throw this.#unreadable(batch, reasonOf(error));
    }
  }

  #unreadable(batch: Buffer, reason: string): FatalInput {
    return new FatalInput(`cannot read the batch at offset ${baseOffsetOf(batch)} of ${this.name}: ${reason}`);
  }
}

function baseOffsetOf(batch: Buffer): number {
  return Number(batch.readBigInt64BE(AT.baseOffset));
}

function* wholeBatches(bytes: Buffer): Iterable<Buffer> {
  for (let start = 0; start + AT.leaderEpoch <= bytes.length; ) {
    const end = start + AT.leaderEpoch + bytes.readUInt32BE(start + AT.length);
    if (end > bytes.length) return;
    yield bytes.subarray(start, end);
    start = end;
  }
}
