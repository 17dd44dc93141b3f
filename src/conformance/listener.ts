import type { Clock } from "../engine/clock.ts";
import type { Message } from "../multilang/frames.ts";
import { showField } from "../multilang/mistakes.ts";
import { shorten } from "../values/json-encode.ts";
import { Breach } from "./breach.ts";
import { differences, matches, type Pattern } from "./patterns.ts";
import type { Session } from "./session.ts";

/** A child may send these at any time, so they count only when a scenario waits for one. */
const ASIDES = ["log", "metrics", "batch", "task_ids"];
/** How long a silent child gets to show, on its way out, what it had buffered. */
const LAST_WORDS_MS = 1000;
const SHOWN_LENGTH = 200;

/** Waits for the messages that a scenario expects, and explains whatever happens instead. */
export class Listener {
  readonly #session: Session;
  readonly #clock: Clock;
  readonly #timeoutMs: number;
  readonly #asides: readonly unknown[];
  readonly #heard: Message[] = [];

  constructor(session: Session, clock: Clock, timeoutMs: number, ignored: readonly string[]) {
    this.#session = session;
    this.#clock = clock;
    this.#timeoutMs = timeoutMs;
    this.#asides = [...ASIDES, ...ignored];
  }

  async pid(): Promise<Message> {
    await this.oneOf([{ text: '{"pid":N}', message: {} }]);
    return this.#heard[0] as Message;
  }

  /** Waits for a message that fits one of the patterns, and returns which. */
  async oneOf(patterns: readonly Pattern[]): Promise<number> {
    const deadlineMs = this.#clock.now() + this.#timeoutMs;
    for (;;) {
      const message = await this.#session.next(deadlineMs);
      if (message === undefined) throw await this.#silence(patterns);
      this.#heard.push(message);
      const index = patterns.findIndex((pattern) => fits(pattern, message));
      if (index !== -1) return index;
      if (message.exit) throw this.#exit(patterns);
      if (!this.#asides.includes(message.command)) throw mismatch(patterns, message);
    }
  }

  async inAnyOrder(patterns: readonly Pattern[]): Promise<void> {
    const awaited = [...patterns];
    while (awaited.length > 0) awaited.splice(await this.oneOf(awaited), 1);
  }

  async inOrder(patterns: readonly Pattern[]): Promise<void> {
    for (const pattern of patterns) await this.oneOf([pattern]);
  }

  /** At least one message like `repeated`, and then `last`. */
  async several(repeated: Pattern, atMost: number, last: Pattern): Promise<void> {
    await this.oneOf([repeated]);
    for (let count = 1; (await this.oneOf([last, repeated])) === 1; ) {
      if (++count > atMost) throw new Breach(`sent more than ${atMost} of ${show(repeated)} before ${show(last)}`);
    }
  }

  checkHeard(pattern: Pattern): void {
    if (!this.#heard.some((message) => fits(pattern, message))) throw new Breach(`has not sent ${show(pattern)}`);
  }

  #exit([first]: readonly Pattern[]): Breach {
    const { ending, unfinished } = this.#session;
    const rest = unfinished && `. Its last output is no frame: ${shorten(unfinished, SHOWN_LENGTH)}`;
    const problem = `${ending} while the host waited for ${show(first)}${rest}`;
    if (this.#heard.length > 1) return new Breach(problem);
    return new Breach(problem, "The command is wrong, or fails as it starts. Its last argument is the role to play.");
  }

  async #silence(patterns: readonly Pattern[]): Promise<Breach> {
    const waited = `${patterns[0]?.message.exit ? "exit" : `send ${show(patterns[0])}`} in ${this.#timeoutMs / 1000} s`;
    const { unfinished } = this.#session;
    if (unfinished !== "") {
      return new Breach(
        `did not ${waited}. It wrote this, with no line "end" after it: ${shorten(unfinished, SHOWN_LENGTH)}`,
        'The line "end" is missing, lacks its newline, or is not flushed.',
      );
    }
    if (patterns[0]?.message.exit || !(await this.#comesAtExit(patterns))) return new Breach(`did not ${waited}`);
    return new Breach(
      `did not ${waited}, but sent it once its input was closed`,
      "No flush: it must send what it has before it waits for input. Or it waits for input that is not due.",
    );
  }

  async #comesAtExit(patterns: readonly Pattern[]): Promise<boolean> {
    this.#session.closeInput();
    const deadlineMs = this.#clock.now() + LAST_WORDS_MS;
    for (;;) {
      const message = await this.#session.next(deadlineMs).catch(() => undefined);
      if (message === undefined || message.exit) return false;
      if (patterns.some((pattern) => fits(pattern, message))) return true;
    }
  }
}

function fits(pattern: Pattern, message: Message): boolean {
  return pattern.message.exit === message.exit && matches(pattern, message);
}

function mismatch(patterns: readonly Pattern[], message: Message): Breach {
  const [nearest] = patterns
    .filter((pattern) => pattern.message.command === message.command)
    .toSorted((a, b) => distance(a, message) - distance(b, message));
  if (nearest === undefined) {
    return new Breach(`sent ${showField(message.command)} while the host waited for ${show(patterns[0])}`);
  }
  const wrong = differences(nearest, message).map(
    (key) => `"${key}" is ${showField(message[key])}, not ${showField(nearest.message[key])}`,
  );
  return new Breach(`sent ${showField(message.command)}, but its ${wrong.join(", and its ")}`);
}

/** An emit with other values is more likely the one that was meant than an emit for another input. */
function distance(pattern: Pattern, message: Message): number {
  return differences(pattern, message).reduce((sum, key) => sum + (key === "tuple" ? 1 : 2), 0);
}

function show(pattern: Pattern | undefined): string {
  return pattern?.message.exit ? "its exit" : shorten(pattern?.text ?? "", SHOWN_LENGTH);
}
