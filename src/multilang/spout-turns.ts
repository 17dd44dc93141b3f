import { Queue } from "../engine/queue.ts";
import type { Exact } from "../values/value.ts";
import type { Conversation } from "./conversation.ts";

export type Command = { readonly command: string; readonly [key: string]: Exact };

/** A spout's commands, each of which its child answers with one `sync`. */
export class SpoutTurns {
  /** How many commands may be unanswered. Only a client that runs them in order can take more than one. */
  depth = 1;
  readonly #conversation: Conversation;
  readonly #waiting = new Queue<Command>();
  readonly #unanswered = new Queue<Command>();
  readonly #watchers = new Queue<{ readonly after: number; resolve(): void }>();
  #added = 0;
  #answered = 0;

  constructor(conversation: Conversation) {
    this.#conversation = conversation;
  }

  /** The oldest command without an answer. */
  get current(): Command | undefined {
    return this.#unanswered.peek();
  }

  get unanswered(): number {
    return this.#unanswered.size;
  }

  get idle(): boolean {
    return this.#answered === this.#added;
  }

  add(command: Command): void {
    this.#added++;
    this.#waiting.push(command);
    this.advance();
  }

  /** Writes a command at once, whatever the depth. */
  force(command: Command): void {
    this.#added++;
    this.#unanswered.push(command);
    this.#conversation.writer.message(command);
  }

  /** Resolves when every command so far has been answered. */
  allAnswered(): Promise<void> {
    return new Promise((resolve) => this.#watchers.push({ after: this.#added, resolve }));
  }

  /** Returns the command that it answers, if one was waiting. */
  synced(): Command | undefined {
    const command = this.#unanswered.shift();
    if (command === undefined) return undefined;
    this.#answered++;
    while ((this.#watchers.peek()?.after ?? Number.POSITIVE_INFINITY) <= this.#answered)
      this.#watchers.shift()?.resolve();
    return command;
  }

  /** Sends what is due. Called after a run of messages, so that an extra `sync` in it answers nothing. */
  advance(): void {
    while (this.#unanswered.size < this.depth && this.#waiting.size > 0) {
      const command = this.#waiting.shift() as Command;
      this.#unanswered.push(command);
      this.#conversation.writer.message(command);
    }
  }
}
