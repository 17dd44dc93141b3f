import { ExplainedError } from "../../engine/errors.ts";
import type { HostContext } from "../../engine/hosting.ts";
import type { EngineTuple } from "../../engine/tuple.ts";
import { ForeignKeyError } from "../../state/key-rule.ts";
import { keyText } from "../../state/key-text.ts";
import type { StateKey } from "../../topology/state-store.ts";
import { toPlain } from "../../values/admit.ts";
import { encodeJson } from "../../values/json-encode.ts";
import { type Exact, type Value, ValueError } from "../../values/value.ts";
import type { ShellBoltOutput } from "../bolt-feed.ts";
import type { Conversation } from "../conversation.ts";
import { type Message, ProtocolError } from "../frames.ts";
import { showField } from "../mistakes.ts";
import { ChildCache, pageFrame, rowsFrame, rowText } from "./child-cache.ts";
import { Scans } from "./scans.ts";
import type { OpenState } from "./task-state.ts";

/** State that would fill more of the child's cache than this is fetched as it is needed instead. */
const MAX_PRELOAD_FULLNESS = 0.75;

/** The dialect's `state` capability, with one child. */
export class StateLink {
  /** Tuples that the child has acked, and whose changes it has yet to send. */
  readonly acked: EngineTuple[] = [];
  readonly #state: OpenState;
  readonly #conversation: Conversation;
  readonly #context: HostContext;
  readonly #out: ShellBoltOutput;
  readonly #scans: Scans;
  readonly #held: ChildCache;
  #preloaded: string[] = [];
  /** Rows that go out ahead of the tuples which need them. */
  #ahead: string[] = [];

  constructor(state: OpenState, conversation: Conversation, context: HostContext, out: ShellBoltOutput) {
    this.#out = out;
    this.#state = state;
    this.#conversation = conversation;
    this.#context = context;
    this.#scans = new Scans(state);
    this.#held = new ChildCache(context.settings["shamal.state.cache.bytes"]);
  }

  /** While the child forgets, rows cannot be sent ahead, so input waits. */
  get hasRoom(): boolean {
    return !this.#held.isForgetting && this.#state.checkpoints.hasRoom;
  }

  /** Reads the task's whole state for `start`, if it is small. */
  async preload(): Promise<void> {
    const { table, rule } = this.#state;
    if (!table.scan) return;
    for await (const rows of table.scan(rule.partitions)) {
      for (const row of rows) {
        rule.checkStored(row);
        this.#held.note(row.key, row.value);
      }
      if (this.#held.fullness > MAX_PRELOAD_FULLNESS) {
        this.#preloaded = [];
        return this.#held.forgot();
      }
      this.#preloaded.push(rowsFrame(rows.map(rowText)));
    }
    this.#held.isComplete = true;
  }

  start(): void {
    for (const frame of this.#preloaded.splice(0)) this.#conversation.sendText(frame);
    const ttl = this.#context.settings["shamal.state.ttl.ms"];
    this.#conversation.writer.message({ command: "state_start", complete: this.#held.isComplete, ttl });
  }

  /** The key of this value, if the child is likely to want its row and does not have it. */
  lacks(key: Value | undefined): StateKey | undefined {
    if (key === undefined || this.#held.isComplete || this.#held.isForgetting) return undefined;
    try {
      const text = keyText(key);
      return this.#held.has(text) ? undefined : this.#state.rule.locate(key, text);
    } catch (error) {
      // Bytes, which the writer refuses in its own words.
      if (error instanceof ValueError) return undefined;
      throw error;
    }
  }

  get isComplete(): boolean {
    return this.#held.isComplete;
  }

  /** The cache must know the key. */
  sendAhead(at: StateKey): void {
    this.#ahead.push(this.#lend(at));
  }

  takeAhead(): string | undefined {
    return this.#ahead.length > 0 ? rowsFrame(this.#ahead.splice(0)) : undefined;
  }

  /** Takes a message, unless it is not about state. */
  command(message: Message): boolean {
    try {
      if (message.command === "state_change") this.#change(message);
      else if (message.command === "state_get") this.#reply(this.#get(this.#locate(message.key ?? null)));
      else if (message.command === "state_scan") this.#reply(this.#scans.page(message.cursor));
      else if (message.command === "state_forgot") this.#forgot();
      else return false;
      return true;
    } catch (error) {
      if (!(error instanceof ForeignKeyError)) throw error;
      this.#context.abort(error);
      // Nothing that follows in this batch may count.
      throw new ProtocolError("used a key of another task");
    }
  }

  /** Call it after a run of messages or tuples. */
  moved(): void {
    if (this.#held.fullness > 1) this.forget();
    this.#state.checkpoints.moved();
  }

  forget(): void {
    if (this.#held.isForgetting) return;
    this.#held.isForgetting = true;
    this.#held.isComplete = false;
    this.#conversation.writer.message({ command: "state_forget" });
  }

  close(): void {
    this.#scans.end();
  }

  /** Restarts the task. */
  readonly failed = (cause: unknown): void => {
    const reason = cause instanceof Error ? cause.message : String(cause);
    this.#context.crash(new ExplainedError(`could not read its state: ${reason}`, { cause }));
  };

  #change(message: Message): void {
    const [keys, values] = [listIn(message, "keys"), listIn(message, "values")];
    if (keys.length !== values.length) throw new ProtocolError("sent a state_change whose keys and values do not pair");
    // Every key is checked before any is changed, so that no part of a faulty message is saved.
    const [changed, deleted] = [keys.map(this.#locate), listIn(message, "deleted").map(this.#locate)];
    for (const at of deleted) this.#set(at, undefined);
    for (const [index, at] of changed.entries()) this.#set(at, encodeJson(values[index] as Exact));
    for (const tuple of this.acked.splice(0)) this.#out.settle(tuple, "acked");
  }

  #set(at: StateKey, text: string | undefined): void {
    this.#state.cache.set(at, text);
    this.#held.note(at.key, text);
  }

  readonly #locate = (key: Exact): StateKey => this.#state.rule.locate(typeof key === "string" ? key : toPlain(key));

  #lend(at: StateKey): string {
    const { cache } = this.#state;
    const value = cache.get(at);
    this.#held.note(at.key, value);
    return rowText({ key: at.key, value, expiresMs: cache.expiryOf(at.key) });
  }

  async #get(at: StateKey): Promise<string> {
    while (!this.#state.cache.knows(at.key)) await this.#state.cache.load([at]);
    return pageFrame([this.#lend(at)]);
  }

  #reply(frame: Promise<string>): void {
    frame.then((text) => this.#conversation.sendText(text), this.failed);
  }

  #forgot(): void {
    this.#held.forgot();
    this.#scans.end();
  }
}

function listIn(message: Message, name: string): readonly Exact[] {
  const list = message[name] ?? [];
  if (Array.isArray(list)) return list;
  throw new ProtocolError(`sent a state_change whose ${name} are ${showField(list)}`);
}
