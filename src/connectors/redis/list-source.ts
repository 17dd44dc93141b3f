import type { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import type { Redis } from "ioredis";
import { StartError } from "../../engine/errors.ts";
import type { HostContext } from "../../engine/hosting.ts";
import { describe } from "../../topology/describe.ts";
import { chunksOf } from "../shared/chunks.ts";
import { type Decoder, decoderFor } from "../shared/decode.ts";
import { contentOf } from "../shared/message.ts";
import { Delivery, type Source } from "../shared/source.ts";
import type { LinkPair } from "./link-pair.ts";
import type { ListOptions } from "./list-spout.ts";
import { BLOCK_MS, consumerName, MAX_READ } from "./spout-options.ts";
import { Taken } from "./taken.ts";

/** An id is `VERSION TASK TIME-AND-TOKEN NUMBER`. */
const VERSION = "1";

/** A script is not rolled back, so HLEN first proves that the hash can take what is popped. */
const TAKE = `
redis.call("HLEN", KEYS[2])
local items = redis.call(ARGV[1], KEYS[1], ARGV[2]) or {}
for index, item in ipairs(items) do
  redis.call("HSET", KEYS[2], ARGV[3] .. " " .. string.format("%.0f", ARGV[4] + index), item)
end
return items`;

type Item = readonly [id: string, bytes: Buffer];

const { compare } = new Intl.Collator("en", { numeric: true });

/** Moves items from a list to a hash, where they stay until they are acked. Unlike a list, a hash tells equal items apart. */
export class ListSource implements Source<string> {
  readonly #taken = new Taken();
  readonly acked = this.#taken.acked;
  readonly #options: ListOptions;
  readonly #links: LinkPair;
  readonly #context: HostContext;
  readonly #decode: Decoder;
  readonly #hash: string;
  readonly #idPrefix: string;
  #count = 0;
  #generation = 0;

  constructor(options: ListOptions, links: LinkPair, context: HostContext) {
    this.#options = options;
    this.#links = links;
    this.#context = context;
    this.#decode = decoderFor(options.format, context.settings["shamal.value.max.depth"]);
    this.#hash = `${options.list}:taken:${consumerName(options.consumer, context)}`;
    this.#idPrefix = `${VERSION} ${context.taskIndex} ${Date.now()}-${randomBytes(4).toString("hex")}`;
  }

  /** Fails if the key holds something else. */
  async check(): Promise<void> {
    await this.#run(this.#links.reader, (client) => client.llen(this.#options.list));
  }

  async read(wanted: number): Promise<Delivery<string>[]> {
    const { reader } = this.#links;
    const items = await this.#run(reader, async (client) => {
      const { generation } = reader;
      if (generation === this.#generation) return this.#take(client, Math.min(wanted, MAX_READ));
      const left = await this.#leftOver(client);
      this.#generation = generation;
      return left;
    });
    const newer = items.find(([id]) => !id.startsWith(`${VERSION} `));
    if (newer)
      throw new StartError(`${this.#hash} holds ${describe(newer[0])}, of a later Shamal's format. Upgrade this one`);
    const fresh = items.filter(([id]) => this.#taken.add(id));
    return fresh.map(([id, bytes]) => new Delivery(contentOf(bytes, this.#decode, this.positionOf(id)), id));
  }

  positionOf(id: string) {
    return { list: this.#options.list, id };
  }

  commit(): Promise<void> {
    return this.#taken.commit((ids) => this.#run(this.#links.acker, (client) => client.hdel(this.#hash, ...ids)));
  }

  close(): void {
    this.#links.close();
  }

  #run<T>(link: LinkPair["reader"], use: (client: Redis) => Promise<T>): Promise<T> {
    return link.run(`read the list ${describe(this.#options.list)} in`, this.#context, use);
  }

  async #take(client: Redis, count: number): Promise<Item[]> {
    const [{ list, from }, before] = [this.#options, this.#count];
    // Even if the reply is lost, these numbers may have been used.
    this.#count += count;
    const pop = from === "left" ? "LPOP" : "RPOP";
    const items = (await client.callBuffer(
      "eval",
      TAKE,
      2,
      list,
      this.#hash,
      pop,
      count,
      this.#idPrefix,
      before,
    )) as Buffer[];
    // A script cannot wait. Moving an item to where it already is can, and takes nothing.
    if (items.length === 0) await client.callBuffer("blmove", list, list, "LEFT", "LEFT", BLOCK_MS / 1000);
    return items.map((bytes, index) => [`${this.#idPrefix} ${before + index + 1}`, bytes]);
  }

  /** What this task took before, and its share of what tasks took that no longer exist. */
  async #leftOver(client: Redis): Promise<Item[]> {
    const { taskIndex, taskCount } = this.#context;
    const items: Item[] = [];
    let cursor = "0";
    do {
      const [next, pairs] = await client.hscanBuffer(this.#hash, cursor, "COUNT", MAX_READ);
      cursor = String(next);
      const found = chunksOf(pairs, 2).map(([id, bytes]): Item => [String(id), bytes as Buffer]);
      items.push(...found.filter(([id]) => (Number(id.split(" ")[1]) || 0) % taskCount === taskIndex));
    } while (cursor !== "0");
    return items.sort(([one], [other]) => compare(one, other));
  }
}
