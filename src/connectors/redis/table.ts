import type { Redis } from "ioredis";
import type { StateChange, StateKey, StateRow, StateTable } from "../../topology/state-store.ts";
import { chunksOf } from "../shared/chunks.ts";
import type { Caller } from "../shared/link.ts";
import { checkMarker, newMarker, readRow, spellRow, TableLost } from "../shared/stored-row.ts";
import { type RedisLink, repliesOf } from "./connection.ts";

/** The server does nothing else while a script runs. */
const ROWS_PER_SCRIPT = 500;

const GET = `
if redis.call("GET", KEYS[1]) ~= ARGV[1] then return false end
local rows = {}
for index = 2, #KEYS do rows[index - 1] = redis.call("HGET", KEYS[index], ARGV[index]) end
return rows`;

/**
 * KEYS: the marker, the index of expiries, each row's hash. ARGV: the marker, the stamp, the time, then each row's key and
 * text. It also clears out more expired rows than it can add.
 */
const WRITE = `
if redis.call("GET", KEYS[1]) ~= ARGV[1] then return false end
local stamp, now, refused = tonumber(ARGV[2]), tonumber(ARGV[3]), 0
for index = 3, #KEYS do
  local hash, key, text = KEYS[index], ARGV[2 * index - 2], ARGV[2 * index - 1]
  local oldStamp, oldExpiry = string.match(redis.call("HGET", hash, key) or "", "^(%S+) (%S+) ")
  if oldStamp and tonumber(oldStamp) > stamp and (oldExpiry == "-" or tonumber(oldExpiry) > now) then
    refused = refused + 1
  else
    redis.call("HSET", hash, key, text)
    local expiry = string.match(text, "^%S+ (%S+) ")
    if expiry ~= "-" then redis.call("ZADD", KEYS[2], expiry, string.match(hash, "%d+$") .. " " .. key)
    elseif oldExpiry and oldExpiry ~= "-" then redis.call("ZREM", KEYS[2], string.match(hash, "%d+$") .. " " .. key) end
  end
end
for _, member in ipairs(redis.call("ZRANGEBYSCORE", KEYS[2], "-inf", ARGV[3], "LIMIT", 0, 100 + #KEYS)) do
  local partition, key = string.match(member, "^(%d+) (.*)$")
  redis.call("HDEL", KEYS[1] .. ":" .. partition, key)
  redis.call("ZREM", KEYS[2], member)
end
return refused`;

/** A hash for each partition, at `NAME:PARTITION`. `NAME` holds the marker, and `NAME:expiries` says what to clear out. */
export class RedisTable implements StateTable {
  readonly #link: RedisLink;
  readonly #caller: Caller;
  readonly #name: string;
  #marker = "";

  constructor(link: RedisLink, caller: Caller, name: string) {
    this.#link = link;
    this.#caller = caller;
    this.#name = name;
  }

  async open(): Promise<this> {
    const [made, marker] = await this.#run("open", (client) =>
      repliesOf(client.pipeline().set(this.#name, newMarker(), "NX").get(this.#name)),
    );
    this.#marker = String(marker);
    checkMarker(this.#marker, this.#name, this.#link.name);
    if (made) this.#caller.log.info(`${this.#name} is new in ${this.#link.name}`);
    return this;
  }

  async get(keys: readonly StateKey[]): Promise<(StateRow | undefined)[]> {
    const texts = await this.#inScripts<StateKey, (string | null)[]>("read", GET, keys, (some) => [
      [this.#name, ...some.map(this.#hashOf)],
      [this.#marker, ...some.map(({ key }) => key)],
    ]);
    return texts.flat().map((text, index) => readRow(keys[index] as StateKey, text));
  }

  async write(changes: readonly StateChange[], stamp: number): Promise<boolean> {
    const spell = (change: StateChange) => [change.key, spellRow(change, stamp)];
    const refusals = await this.#inScripts<StateChange, number>("write", WRITE, changes, (some) => [
      [this.#name, `${this.#name}:expiries`, ...some.map(this.#hashOf)],
      [this.#marker, String(stamp), String(Date.now()), ...some.flatMap(spell)],
    ]);
    return refusals.every((count) => count === 0);
  }

  async *scan(partitions: readonly number[]): AsyncIterable<readonly StateRow[]> {
    const hashes = partitions.map((partition) => this.#hashOf({ partition }));
    const [marker, ...sizes] = await this.#run("read", (client) =>
      repliesOf(client.pipeline([["get", this.#name], ...hashes.map((hash) => ["hlen", hash])])),
    );
    if (marker !== this.#marker) throw new TableLost(this.#name, this.#link.name);
    for (const [index, partition] of partitions.entries()) if (sizes[index] !== 0) yield* this.#scanOne(partition);
  }

  async close(): Promise<void> {}

  async *#scanOne(partition: number): AsyncIterable<readonly StateRow[]> {
    // HSCAN may give a key twice.
    const seen = new Set<string>();
    let cursor = "0";
    do {
      const [next, pairs] = await this.#run("read", (client) =>
        client.hscan(this.#hashOf({ partition }), cursor, "COUNT", 1000),
      );
      cursor = next;
      const rows = chunksOf(pairs, 2).flatMap(([key = "", text]) => {
        return seen.size < seen.add(key).size ? (readRow({ partition, key }, text) ?? []) : [];
      });
      if (rows.length > 0) yield rows;
    } while (cursor !== "0");
  }

  readonly #hashOf = ({ partition }: Pick<StateKey, "partition">): string => `${this.#name}:${partition}`;

  #run<T>(verb: string, use: (client: Redis) => Promise<T>): Promise<T> {
    return this.#link.run(`${verb} ${this.#name} in`, this.#caller, use);
  }

  async #inScripts<Item, Reply>(
    verb: string,
    script: string,
    items: readonly Item[],
    argumentsOf: (some: readonly Item[]) => [keys: string[], values: string[]],
  ): Promise<Reply[]> {
    const calls = chunksOf(items, ROWS_PER_SCRIPT).map(argumentsOf);
    const replies = await this.#run(verb, (client) =>
      Promise.all(calls.map(([keys, values]) => client.call("eval", [script, keys.length, ...keys, ...values]))),
    );
    if (replies.includes(null)) throw new TableLost(this.#name, this.#link.name);
    return replies as Reply[];
  }
}
