import { ExplainedError } from "../engine/errors.ts";
import type { StateKey } from "../topology/state-store.ts";
import { admit, toPlain } from "../values/admit.ts";
import { encodeJson, shorten } from "../values/json-encode.ts";
import { parseJson, parseJsonExactly } from "../values/json-parse.ts";
import { type Exact, ExactNumber, entriesOf, type Value, ValueError } from "../values/value.ts";
import type { Saved } from "./checkpointer.ts";
import type { KeyedRows } from "./keyed-rows.ts";

/** A task's share of a bolt's state. Keys are compared by value, so a list can be one. */
export interface KeyedState<K = Value, V = Value> extends AsyncIterable<[K, V]> {
  /** A list or an object may be changed in place until the call that got it ends. After that, get it again. */
  get(key: K): V | undefined;
  has(key: K): boolean;
  set(key: K, value: V): this;
  /** Says whether the key was there. */
  delete(key: K): boolean;
  /** The key's value, which becomes `value` if it had none. */
  getOrInsert(key: K, value: V): V;
  /** With a store on another machine, await this before using a key other than the input's grouping value. */
  load(...keys: K[]): Promise<void>;
  /** This task's keys and their values, which are read-only, in no set order. */
  entries(): AsyncIterable<[K, V]>;
  keys(): AsyncIterable<K>;
}

/** A list or an object that the bolt holds, and may change. */
interface Loan {
  readonly at: StateKey;
  readonly value: Value;
  /** As it was last stored. */
  text: string;
  call: number;
}

export class StateMap implements KeyedState, Saved {
  readonly #rows: KeyedRows;
  readonly #maxDepth: number;
  readonly #loans = new Map<string, Loan>();
  /** The number of the call that is under way, or else of the next. */
  #call = 0;
  #isInCall = false;
  #lastKey: Value | undefined;
  #lastAt!: StateKey;

  constructor(rows: KeyedRows, maxDepth: number) {
    this.#rows = rows;
    this.#maxDepth = maxDepth;
  }

  get(key: Value): Value | undefined {
    const at = this.#locate(key);
    const text = this.#read(at);
    if (text === undefined) return undefined;
    const loan = this.#loans.get(at.key);
    if (loan) {
      loan.call = this.#call;
      return loan.value;
    }
    const value = decode(text);
    // Not the stored text, which may spell a number in a way that would pass for a change.
    if (isContainer(value)) this.#loans.set(at.key, { at, value, text: encodeJson(value), call: this.#call });
    return value;
  }

  has(key: Value): boolean {
    return this.#read(this.#locate(key)) !== undefined;
  }

  set(key: Value, value: Value): this {
    const at = this.#locate(key);
    const text = this.#encode(at, value);
    this.#rows.cache.set(at, text);
    if (isContainer(value) && !Object.isFrozen(value)) this.#loans.set(at.key, { at, value, text, call: this.#call });
    else this.#loans.delete(at.key);
    return this;
  }

  delete(key: Value): boolean {
    const at = this.#locate(key);
    if (this.#read(at) === undefined) return false;
    this.#rows.cache.set(at, undefined);
    this.#loans.delete(at.key);
    return true;
  }

  getOrInsert(key: Value, value: Value): Value {
    if (!this.has(key)) this.set(key, value);
    return this.get(key) as Value;
  }

  load(...keys: Value[]): Promise<void> {
    return this.#rows.cache.load(keys.map((key) => this.#locate(key)));
  }

  async *entries(): AsyncGenerator<[Value, Value]> {
    const { cache, rule } = this.#rows;
    for await (const rows of cache.scan(rule.partitions)) {
      for (const row of rows) {
        const text = cache.latest(row);
        if (text === undefined) continue;
        const loan = this.#loans.get(row.key);
        if (loan) loan.call = this.#call;
        yield [toPlain(parseJsonExactly(row.key)), loan?.value ?? toPlain(parseJsonExactly(text))];
      }
    }
  }

  async *keys(): AsyncGenerator<Value> {
    for await (const [key] of this.entries()) yield key;
  }

  [Symbol.asyncIterator](): AsyncGenerator<[Value, Value]> {
    return this.entries();
  }

  /** Whether a key can be read without a `load`. */
  knows(key: Value): boolean {
    return this.#rows.table.getNow !== undefined || this.#rows.cache.knows(this.#locate(key).key);
  }

  beginCall(): void {
    this.#isInCall = true;
  }

  endCall(): void {
    this.#isInCall = false;
    this.#call++;
  }

  get unsaved(): number {
    return this.#rows.cache.unsaved + this.#loans.size;
  }

  /** Takes back what finished calls were lent. It is frozen, so that a later change throws instead of being lost. */
  async save(): Promise<void> {
    for (const loan of this.#loans.values()) {
      const text = this.#encode(loan.at, loan.value);
      if (text !== loan.text) this.#rows.cache.set(loan.at, text);
      loan.text = text;
      if (this.#isInCall && loan.call === this.#call) continue;
      this.#loans.delete(loan.at.key);
      freeze(loan.value);
    }
    await this.#rows.cache.save();
  }

  trim(): void {
    // What a call has loaded must stay until it ends.
    if (!this.#isInCall || this.#rows.table.getNow) this.#rows.cache.trim();
  }

  /** A `get` and a `set` of one key are the usual pair. */
  #locate(key: Value): StateKey {
    if (key !== this.#lastKey || typeof key !== "string") this.#lastAt = this.#rows.rule.locate(key);
    this.#lastKey = key;
    return this.#lastAt;
  }

  #read(at: StateKey): string | undefined {
    if (this.#rows.cache.knows(at.key)) return this.#rows.cache.get(at);
    throw new ExplainedError(
      `the state key ${shorten(at.key, 200)} is not in memory, and its store must be waited for. ` +
        "Call `await state.load(key)` first",
    );
  }

  #encode(at: StateKey, value: Value): string {
    try {
      if (typeof value !== "number") admit([value], this.#maxDepth);
      return encodeJson(value, refuseBytes);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      const reason = error.message.replace("values[0]", "value").replace("a tuple", "state");
      throw new ValueError(`cannot keep the state key ${shorten(at.key, 200)}: ${reason}`);
    }
  }
}

function refuseBytes(): never {
  throw new ValueError("its value holds bytes, and state is JSON. Use text, such as base64");
}

function isContainer(value: Value): value is Value & object {
  return typeof value === "object" && value !== null;
}

function decode(text: string): Value {
  const number = Number(text);
  if (Number.isSafeInteger(number)) return number;
  return thaw(text[0] === "[" || text[0] === "{" ? parseJson(text) : parseJsonExactly(text));
}

function thaw(exact: Exact): Value {
  if (typeof exact !== "object" || exact === null || exact instanceof ExactNumber) return toPlain(exact);
  if (Array.isArray(exact)) return exact.map(thaw);
  return Object.fromEntries(entriesOf(exact).map(([key, item]) => [key, thaw(item)]));
}

function freeze(value: Value): void {
  if (isContainer(value)) for (const item of Object.values(Object.freeze(value))) freeze(item as Value);
}
