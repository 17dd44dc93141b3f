import type { Buffer } from "node:buffer";
import type { Redis } from "ioredis";
import type { HostContext } from "../../engine/hosting.ts";
import { describe } from "../../topology/describe.ts";
import { type Entry as Member, objectFromEntries } from "../../values/value.ts";
import { chunksOf } from "../shared/chunks.ts";
import { type Decoder, decoderFor } from "../shared/decode.ts";
import { contentOf } from "../shared/message.ts";
import { Reject, readable } from "../shared/rejects.ts";
import { Delivery, type Source } from "../shared/source.ts";
import type { LinkPair } from "./link-pair.ts";
import { BLOCK_MS, consumerName, MAX_READ } from "./spout-options.ts";
import type { StreamOptions } from "./stream-spout.ts";
import { Taken } from "./taken.ts";

/** Names and values take turns. There are none if the entry has been deleted. */
type Entry = readonly [id: Buffer, pairs: readonly Buffer[] | null];

const FIRST_ID = "0-0";

/** One consumer of a group. Its name outlives the task, so the next instance finds what this one left pending. */
export class StreamSource implements Source<string> {
  readonly #taken = new Taken();
  readonly acked = this.#taken.acked;
  readonly #options: StreamOptions;
  readonly #links: LinkPair;
  readonly #context: HostContext;
  readonly #consumer: string;
  readonly #decode: Decoder;
  #generation = 0;
  /** How far it is through its own pending entries, and through those of others. */
  #ownCursor: string | undefined;
  #claimCursor = FIRST_ID;
  #claimedMs = Number.NEGATIVE_INFINITY;
  #renewedMs: number;

  constructor(options: StreamOptions, links: LinkPair, context: HostContext) {
    this.#options = options;
    this.#links = links;
    this.#context = context;
    this.#consumer = `${consumerName(options.consumer, context)}-${context.taskIndex}`;
    this.#decode = decoderFor(options.format, context.settings["shamal.value.max.depth"]);
    this.#renewedMs = context.now();
  }

  join(): Promise<void> {
    const from = this.#options.start === "end" ? "$" : FIRST_ID;
    return this.#links.reader.run(this.#verb("read"), this.#context, (client) => this.#createGroup(client, from));
  }

  async read(wanted: number): Promise<Delivery<string>[]> {
    const entries = await this.#links.reader.run(this.#verb("read"), this.#context, (client) =>
      this.#fetch(client, Math.min(wanted, MAX_READ)).catch(async (error: Error) => {
        if (!error.message.startsWith("NOGROUP")) throw error;
        this.#context.log.warn(
          `the group ${describe(this.#options.group)} is gone. Reading from the stream's beginning`,
        );
        await this.#createGroup(client, FIRST_ID);
        return [];
      }),
    );
    return entries.flatMap(([bytes, pairs]) => {
      const id = bytes.toString();
      return this.#taken.add(id) ? [new Delivery(this.#contentOf(id, pairs), id)] : [];
    });
  }

  positionOf(id: string) {
    return { stream: this.#options.stream, id };
  }

  async commit(): Promise<void> {
    const { stream, group, reclaimAfter } = this.#options;
    const run = (use: (client: Redis) => Promise<unknown>) =>
      this.#links.acker.run(this.#verb("ack"), this.#context, use);
    await this.#taken.commit((ids) => run((client) => client.xack(stream, group, ...ids)));
    if (this.#context.now() - this.#renewedMs < reclaimAfter / 3) return;
    this.#renewedMs = this.#context.now();
    // Claiming its own entries again shows the others that they are not abandoned.
    for (const ids of chunksOf([...this.#taken.ids], MAX_READ)) {
      await run((client) => client.xclaim(stream, group, this.#consumer, 0, ...ids, "JUSTID").catch(unless("NOGROUP")));
    }
  }

  close(): void {
    this.#links.close();
  }

  #verb(verb: string): string {
    return `${verb} the stream ${describe(this.#options.stream)} in`;
  }

  async #createGroup(client: Redis, from: string): Promise<void> {
    await client
      .xgroup("CREATE", this.#options.stream, this.#options.group, from, "MKSTREAM")
      .catch(unless("BUSYGROUP"));
  }

  async #fetch(client: Redis, count: number): Promise<readonly Entry[]> {
    const { stream, group, reclaimAfter } = this.#options;
    if (this.#generation !== this.#links.reader.generation) this.#ownCursor = FIRST_ID;
    this.#generation = this.#links.reader.generation;
    const isClaimDue = this.#context.now() - this.#claimedMs >= reclaimAfter / 3;
    if (this.#ownCursor === undefined && isClaimDue) return this.#claim(client, count);
    const how = ["COUNT", count, "BLOCK", BLOCK_MS, "STREAMS", stream, this.#ownCursor ?? ">"];
    const reply = (await client.callBuffer("xreadgroup", "GROUP", group, this.#consumer, ...how)) as
      | [Buffer, Entry[]][]
      | null;
    const entries = reply?.[0]?.[1] ?? [];
    if (this.#ownCursor !== undefined) this.#ownCursor = entries.at(-1)?.[0].toString();
    return entries;
  }

  async #claim(client: Redis, count: number): Promise<Entry[]> {
    const { stream, group, reclaimAfter } = this.#options;
    const how = [stream, group, this.#consumer, reclaimAfter, this.#claimCursor, "COUNT", count];
    // Redis 6.2 gives null for a deleted entry; later ones list the ids apart.
    const [cursor, entries, deleted = []] = (await client.callBuffer("xautoclaim", ...how)) as [
      Buffer,
      (Entry | null)[],
      Buffer[]?,
    ];
    this.#claimCursor = cursor.toString();
    if (this.#claimCursor === FIRST_ID) this.#claimedMs = this.#context.now();
    return [...entries.filter((entry) => entry !== null), ...deleted.map((id): Entry => [id, null])];
  }

  #contentOf(id: string, pairs: readonly Buffer[] | null): Delivery<string>["content"] {
    const [{ field }, position] = [this.#options, this.positionOf(id)];
    if (pairs === null) return new Reject(null, "it was deleted or trimmed before it was acked", position);
    const members = chunksOf(pairs, 2).map(([name, bytes]) => [String(name), bytes as Buffer] as const);
    const bytes = members.find(([name]) => name === field)?.[1];
    if (bytes) return contentOf(bytes, this.#decode, position, id);
    try {
      if (field !== undefined) throw new Error(`it has no field ${describe(field)}`);
      return [objectFromEntries(members.map(([name, each]): Member => [name, this.#decode(each)])), id];
    } catch (error) {
      return new Reject(Object.fromEntries(members.map(([name, each]) => [name, readable(each)])), error, position);
    }
  }
}

function unless(code: string): (error: Error) => void {
  return (error) => {
    if (!error.message.startsWith(code)) throw error;
  };
}
