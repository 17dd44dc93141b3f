import { ExplainedError } from "../../engine/errors.ts";
import type { HostContext } from "../../engine/hosting.ts";
import { ForeignKeyError } from "../../state/key-rule.ts";
import { keyText } from "../../state/key-text.ts";
import type { StateKey } from "../../topology/state-store.ts";
import { toPlain } from "../../values/admit.ts";
import { encodeJson } from "../../values/json-encode.ts";
import { type Exact, type Value, ValueError } from "../../values/value.ts";
import type { Conversation } from "../conversation.ts";
import { type Message, ProtocolError } from "../frames.ts";
import { showField } from "../mistakes.ts";
import { ChildCache, rowsFrame, rowText } from "./child-cache.ts";
import { Scans } from "./scans.ts";
import type { OpenState } from "./task-state.ts";

/** State that would fill more of the child's cache than this is fetched as it is needed instead. */
const MAX_PRELOAD_FULLNESS = 0.75;

/** The dialect's `state` capability, with one child. */
export class StateLink {
  readonly #state: OpenState;
  readonly #conversation: Conversation;
  readonly #context: HostContext;
  readonly #scans: Scans;
  readonly #held: ChildCache;
  #preloaded: string[] = [];
  /** Rows that go out ahead of the tuples which need them. */
  #ahead: string[] = [];

  constructor(state: OpenState, conversation: Conversation, context: HostContext) {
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
      for (const { key, value } of rows) this.#held.note(key, value);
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
    const { cache } = this.#state;
    const value = cache.get(at);
    this.#held.note(at.key, value);
    this.#ahead.push(rowText({ key: at.key, value, expiresMs: cache.expiryOf(at.key) }));
  }

  takeAhead(): string | undefined {
    return this.#ahead.length > 0 ? rowsFrame(this.#ahead.splice(0)) : undefined;
  }

  /** Takes a message, unless it is not about state. */
  command(message: Message): boolean {
    try {
      if (message.command === "state_change") this.#change(message);
      else if (message.command === "state_get") this.#reply(this.#get(this.#locate(message.key ?? null)));
      else if (message.command === "state_scan") this.#reply(this.#scans.page(message.cursor).then(this.#send));
      else if (message.command === "state_forgot") this.#forgot();
      else return false;
      return true;
    } catch (error) {
      if (!(error instanceof ForeignKeyError)) throw error;
      this.#context.abort(error);
      // The acks that follow in this batch must not count.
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
    for (const key of listIn(message, "absent")) this.#held.note(this.#locate(key).key, undefined);
    for (const key of listIn(message, "deleted")) this.#set(key, undefined);
    for (let at = 0; at < keys.length; at++) this.#set(keys[at] as Exact, encodeJson(values[at] as Exact));
  }

  #set(key: Exact, text: string | undefined): void {
    const at = this.#locate(key);
    this.#state.cache.set(at, text);
    this.#held.note(at.key, text);
  }

  #locate(key: Exact): StateKey {
    return this.#state.rule.locate(toPlain(key));
  }

  async #get(at: StateKey): Promise<void> {
    while (!this.#state.cache.knows(at.key)) await this.#state.cache.load([at]);
    this.sendAhead(at);
  }

  readonly #send = (frame: string): void => this.#conversation.sendText(frame);

  #reply(written: Promise<void>): void {
    written.then(() => this.#conversation.flush(), this.failed);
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
