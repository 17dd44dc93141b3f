import { isMessage, type Message } from "../multilang/frames.ts";
import { showField } from "../multilang/mistakes.ts";
import type { Exact } from "../values/value.ts";
import { Breach } from "./breach.ts";
import { checkFieldTypes, checkPid } from "./field-types.ts";
import { withDefaults } from "./patterns.ts";
import { type Role, roleOf, type Scenario } from "./scenario.ts";
import { TupleIds } from "./tuple-ids.ts";

const DIALECT_VERSION = 1;
const CAPABILITIES: readonly unknown[] = ["batch", "state"];
const REMEMBERED_ROUTES = 4096;
const DEFAULT_ROUTE = [9];

const COMMON_COMMANDS = ["emit", "log", "error", "metrics", "sync"];
const PLAIN_COMMANDS = { bolt: [...COMMON_COMMANDS, "ack", "fail"], spout: COMMON_COMMANDS };
const SHAMAL_COMMANDS = { bolt: ["abort"], spout: ["abort", "finish"] };
const BATCHED_COMMANDS = ["batch", "task_ids"];
const STATE_COMMANDS = ["state_change", "state_get", "state_scan", "state_forgot"];

/** Holds a child to the rules that apply in every scenario, and answers its requests for task ids. */
export class Referee {
  readonly tupleIds = new TupleIds();
  batched = false;
  hasState = false;
  readonly #role: Role;
  readonly #routes: ReadonlyMap<unknown, readonly number[] | null>;
  readonly #offer: Exact | undefined;
  readonly #reply: (frame: string) => void;
  readonly #shortRoutes: (readonly number[] | null)[] = [];
  #greeted = false;

  /** `offer` is the handshake's `shamal`. */
  constructor(scenario: Scenario, offer: Exact | undefined, reply: (frame: string) => void) {
    this.#role = roleOf(scenario);
    this.#routes = new Map(Object.entries(scenario.routes ?? {}));
    this.#offer = offer;
    this.#reply = reply;
  }

  /** The plain messages that a frame stands for. Throws a `Breach` on reaching one that is not allowed. */
  *hear(frame: Message): Generator<Message> {
    if (!this.#greeted) {
      yield this.#greet(frame);
    } else if (frame.command === "batch") {
      this.#check(frame);
      if (typeof frame.done === "number" && this.#role === "bolt") this.tupleIds.done(frame.done);
      yield { command: "batch", done: frame.done };
      for (const item of frame.items as readonly Exact[]) yield this.#item(item);
    } else {
      yield this.#plain(frame);
    }
  }

  #greet(message: Message): Message {
    if (message.command !== undefined) {
      throw new Breach(
        `sent ${showField(message.command)} before its pid`,
        "The user's code runs before the handshake is answered. Storm takes the first frame for the pid.",
      );
    }
    checkPid(message);
    this.#greeted = true;
    if (message.shamal === undefined) return message;
    const accepted = capabilitiesOf(message.shamal);
    if (accepted === undefined) {
      const form = `{"version": ${DIALECT_VERSION}, "capabilities": [...]}`;
      throw new Breach(`answered the offer with ${showField(message.shamal)}`, `The answer must be ${form}.`);
    }
    const offered = capabilitiesOf(this.#offer) ?? [];
    const wrong = accepted.find((name) => !offered.includes(name) || !CAPABILITIES.includes(name));
    if (wrong !== undefined) {
      throw new Breach(
        `accepted ${showField(wrong)}, which ${offered.includes(wrong) ? "does not exist" : "was not offered"}`,
        "It must answer with those capabilities that are both offered and known to it.",
      );
    }
    this.batched = accepted.includes("batch");
    this.hasState = accepted.includes("state");
    return message;
  }

  #check(message: Message): void {
    checkFieldTypes(message);
    const command = message.command as string;
    if (PLAIN_COMMANDS[this.#role].includes(command)) return;
    if (SHAMAL_COMMANDS[this.#role].includes(command)) {
      if (this.#offer !== undefined) return;
      throw new Breach(`sent "${command}" to a host like Storm`, 'It does not look for "shamal" in the handshake.');
    }
    if (BATCHED_COMMANDS.includes(command)) {
      if (this.batched) return;
      throw new Breach(`sent "${command}" in plain multilang`, "It batches without having accepted the offer.");
    }
    if (STATE_COMMANDS.includes(command)) {
      if (this.hasState) return;
      throw new Breach(`sent "${command}" without state`, 'It keeps state without having accepted "state".');
    }
    throw new Breach(`sent ${showField(command)}, which is no command of a ${this.#role}`, "The command is misspelt.");
  }

  #item(item: Exact): Message {
    if (typeof item === "number" && this.#role === "bolt") return this.#plain({ command: "ack", id: item });
    if (isMessage(item) && item.command !== "batch") return this.#plain(item);
    if (!Array.isArray(item) || item.length < 2 || item.length > 4) {
      throw new Breach(
        `sent a batch with the item ${showField(item)}`,
        "An item must be a bolt's ack as an integer, an emit as [link, values, stream, task], or a plain message.",
      );
    }
    const [link, tuple, stream, task] = item as readonly Exact[];
    const linkKey = this.#role === "bolt" ? "anchors" : "id";
    const emit = this.#plain({ command: "emit", tuple, stream, task, [linkKey]: link, need_task_ids: false });
    this.#shortRoutes.push(this.#routeOf(emit));
    return emit;
  }

  #plain(message: Message): Message {
    this.#check(message);
    const { command } = message;
    if (command === "emit") return this.#emit(message);
    if (command === "task_ids") this.#recall(message.from as number);
    if (command !== "ack" && command !== "fail") return message;
    return { command, id: this.tupleIds.settle(`${command}ed`, message.id, this.batched) };
  }

  #emit(message: Message): Message {
    // Hosts ignore the link of the other role.
    const given = this.#role === "bolt" ? [message.anchors ?? []].flat() : [];
    const anchors = given.map((id) => this.tupleIds.use("anchored an emit to", id, this.batched));
    const emit = withDefaults({ ...message, anchors, id: this.#role === "spout" ? message.id : null });
    const route = this.#routeOf(emit);
    if (emit.task === null && emit.need_task_ids !== false && route !== null) this.#reply(JSON.stringify(route));
    return emit;
  }

  /** Null if the scenario withholds the reply. */
  #routeOf({ tuple, task, stream }: Message): readonly number[] | null {
    if (typeof task === "number") return [task];
    const route = stream === "default" ? this.#routes.get((tuple as readonly Exact[])[0]) : undefined;
    return route === undefined ? DEFAULT_ROUTE : route;
  }

  #recall(from: number): void {
    const made = this.#shortRoutes.length;
    if (from > made || made - from > REMEMBERED_ROUTES) {
      throw new Breach(
        `asked for the task ids from emit ${from} on, having made ${made}`,
        `Only emits in the short form are numbered, from 0, and the host keeps the last ${REMEMBERED_ROUTES}.`,
      );
    }
    const tasks = this.#shortRoutes.slice(from);
    if (!tasks.includes(null)) this.#reply(JSON.stringify({ command: "task_ids", tasks }));
  }
}

function capabilitiesOf(shamal: Exact | undefined): readonly unknown[] | undefined {
  const valid = isMessage(shamal) && shamal.version === DIALECT_VERSION && Array.isArray(shamal.capabilities);
  return valid ? (shamal.capabilities as readonly unknown[]) : undefined;
}
