import { describeError, EmitError } from "../engine/errors.ts";
import { ValueError } from "../values/value.ts";
import type { Conversation } from "./conversation.ts";
import { type Message, ProtocolError } from "./frames.ts";
import { showField } from "./mistakes.ts";

/** How many short emits back a child may ask for task ids. */
const REMEMBERED_ROUTES = 4096;
/** Replies that may pile up behind a full pipe before the child is taken not to read them. */
const MAX_UNREAD_REPLIES = 500_000;
const NO_TASKS: readonly number[] = [];

/** Where a role sends its child's emits. `link` is a bolt's anchors or a spout's message id, as the child wrote it. */
export interface EmitTarget {
  send(
    values: readonly unknown[],
    stream: string | undefined,
    task: number | undefined,
    link: unknown,
  ): readonly number[];
  /** Settles what an emit that was refused stood for, and says what came of it. */
  refuse(link: unknown): string;
}

/** Checks a child's emits, passes them on, and gives the task ids that it asks for. */
export class Emits {
  readonly #conversation: Conversation;
  readonly #target: EmitTarget;
  readonly #routes: (readonly number[])[] = [];
  #shortEmits = 0;
  #unreadReplies = 0;

  constructor(conversation: Conversation, target: EmitTarget) {
    this.#conversation = conversation;
    this.#target = target;
  }

  plain(message: Message, link: unknown): void {
    const { tuple, stream, task } = message;
    if (task === 0) this.#conversation.mistakes.tolerate(() => 'emitted with "task": 0');
    const direct = task !== undefined && task !== null && task !== 0;
    const taskIds = this.#send(tuple, stream, direct ? task : undefined, link);
    if (direct || message.need_task_ids === false) return;
    this.#conversation.writer.taskIds(taskIds);
    this.#conversation.asking = true;
    this.#unreadReplies = this.#conversation.unwritten === 0 ? 0 : this.#unreadReplies + 1;
    if (this.#unreadReplies > MAX_UNREAD_REPLIES) {
      throw new ProtocolError(
        'does not read the task ids that answer its emits. Read them, or send "need_task_ids": false',
      );
    }
  }

  /** `[link, values, stream, task]`, of which the last two are optional. */
  short(item: readonly unknown[]): void {
    const taskIds =
      item.length === 2
        ? this.#send(item[1], undefined, undefined, item[0])
        : this.#send(item[1], item[2], item[3] ?? undefined, item[0]);
    this.#routes[this.#shortEmits++ % REMEMBERED_ROUTES] = taskIds;
  }

  /** Answers with the routes of the short emits from number `from` on. */
  recall({ from }: Message): void {
    const count = Number.isInteger(from) && (from as number) >= 0 ? this.#shortEmits - (from as number) : -1;
    if (count < 0 || count > REMEMBERED_ROUTES) {
      throw new ProtocolError(
        `asked for the task ids from emit ${showField(from)} on, having made ${this.#shortEmits}; ` +
          `the last ${REMEMBERED_ROUTES} are kept`,
      );
    }
    const routeOf = (index: number) => this.#routes[((from as number) + index) % REMEMBERED_ROUTES] ?? NO_TASKS;
    this.#conversation.writer.message({
      command: "task_ids",
      tasks: Array.from({ length: count }, (_, at) => routeOf(at)),
    });
    // The child may be waiting for them.
    this.#conversation.flush();
  }

  #send(values: unknown, stream: unknown, task: unknown, link: unknown): readonly number[] {
    try {
      if (!Array.isArray(values)) throw new EmitError(`emitted ${showField(values)} as a tuple, which must be a list`);
      if (stream !== undefined && stream !== null && typeof stream !== "string") {
        throw new EmitError(`emitted on the stream ${showField(stream)}, which must be a string`);
      }
      if (task !== undefined && typeof task !== "number") {
        throw new EmitError(`emitted directly to the task ${showField(task)}, which must be an integer`);
      }
      return this.#target.send(values, stream ?? undefined, task, link);
    } catch (error) {
      const known = error instanceof EmitError || error instanceof ValueError;
      const text = known ? error.message : describeError(error);
      const what = text.startsWith("emitted") ? text : `made an emit that was refused: ${text}`;
      this.#conversation.mistakes.report(`${what}. ${this.#target.refuse(link)}`);
      return NO_TASKS;
    }
  }
}
