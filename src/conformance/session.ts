import { Buffer } from "node:buffer";
import { type Clock, sleep, within } from "../engine/clock.ts";
import { Queue } from "../engine/queue.ts";
import { Child } from "../multilang/child.ts";
import type { Message } from "../multilang/frames.ts";
import type { Launch } from "../multilang/launch.ts";
import { LineSplitter } from "../multilang/line-splitter.ts";
import type { Nursery } from "../multilang/nursery.ts";
import type { Exact } from "../values/value.ts";
import { Breach } from "./breach.ts";
import { parseMessage } from "./host-frames.ts";
import { Referee } from "./referee.ts";
import type { Scenario } from "./scenario.ts";
import { FrameSplitter, parseFrame } from "./strict-frames.ts";

const END = "\nend\n";
const MAX_OUTPUT_MIB = 8;
const STDERR_LINES = 12;
const TRICKLE_PAUSE_MS = 1;

export interface Frame {
  readonly from: "host" | "child";
  readonly text: string;
}

interface Event {
  readonly what: Message | Breach;
  /** The length of the transcript when it happened. */
  readonly at: number;
}

/** One child for one scenario: what is sent to it, and what it says, as a queue of plain messages. */
export class Session {
  readonly referee: Referee;
  readonly stderr: string[] = [];
  /** How the child ended, completing "The child ...". */
  ending: string | undefined;
  readonly #clock: Clock;
  readonly #transcript: Frame[] = [];
  readonly #events = new Queue<Event>();
  readonly #splitter = new FrameSplitter();
  #child: Child | undefined;
  #onEvent = () => {};
  #shown = 0;
  #outputBytes = 0;
  #inputClosed = false;

  constructor(scenario: Scenario, offer: Exact | undefined, clock: Clock) {
    this.referee = new Referee(scenario, offer, (frame) => this.write([frame]));
    this.#clock = clock;
  }

  /** The frames up to the one that was last taken, or up to now after a silence. */
  get transcript(): readonly Frame[] {
    return this.#transcript.slice(0, this.#shown);
  }

  /** Output that no line `end` has followed. */
  get unfinished(): string {
    return this.#splitter.unfinished;
  }

  /** Returns a folder of the child's own. */
  async start(launch: Launch, nursery: Nursery): Promise<string> {
    const lines = new LineSplitter((line) => {
      if (this.stderr.push(line) > STDERR_LINES) this.stderr.shift();
    });
    const listener = { stdout: this.#read.bind(this), stderr: lines.push.bind(lines) };
    try {
      this.#child = await Child.start(launch, nursery, this.#clock, listener);
    } catch (error) {
      throw new Breach(`cannot start: ${(error as Error).message}`, "The system refuses to run this command.");
    }
    void this.#child.ended.then((how) => {
      lines.end();
      this.ending = how;
      this.#add({ exit: true });
    });
    return this.#child.pidDir;
  }

  write(frames: readonly string[]): void {
    if (!this.#inputClosed && frames.length > 0) this.#child?.write(this.#record(frames));
  }

  /** Writes a byte at a time. */
  async trickle(frames: readonly string[]): Promise<void> {
    for (const byte of Buffer.from(this.#record(frames))) {
      this.#child?.write(Uint8Array.of(byte));
      await sleep(this.#clock, TRICKLE_PAUSE_MS);
    }
  }

  closeInput(): void {
    if (!this.#inputClosed) this.#transcript.push({ from: "host", text: "(closes the child's stdin)" });
    this.#inputClosed = true;
    this.#child?.endInput();
  }

  /** The next message, `{exit: true}` at the end, or undefined if none comes by the deadline. */
  async next(deadlineMs: number): Promise<Message | undefined> {
    if (this.#events.size === 0) {
      const arrived = new Promise<void>((resolve) => {
        this.#onEvent = resolve;
      });
      const inTime = await within(this.#clock, Math.max(0, deadlineMs - this.#clock.now()), arrived);
      // A busy host sees the timer before it sees what came meanwhile.
      if (!inTime) await new Promise<void>((resolve) => this.#clock.defer(resolve));
    }
    const event = this.#events.shift();
    this.#shown = event?.at ?? this.#transcript.length;
    if (event?.what instanceof Breach) throw event.what;
    return event?.what;
  }

  async end(): Promise<void> {
    await this.#child?.kill();
  }

  #record(frames: readonly string[]): string {
    for (const text of frames) {
      this.#transcript.push({ from: "host", text });
      this.referee.tupleIds.sent(parseMessage(text));
    }
    return frames.join(END) + END;
  }

  #read(chunk: Buffer): void {
    this.#outputBytes += chunk.length;
    if (this.#outputBytes > MAX_OUTPUT_MIB * 2 ** 20) {
      this.#add(new Breach(`wrote more than ${MAX_OUTPUT_MIB} MiB`, "It writes in an endless loop."));
      this.#child?.pauseOutput();
      return;
    }
    for (const frame of this.#splitter.push(chunk)) {
      this.#transcript.push({ from: "child", text: frame.toString() });
      try {
        for (const message of this.referee.hear(parseFrame(frame))) this.#add(message);
      } catch (error) {
        if (!(error instanceof Breach)) throw error;
        this.#add(error);
      }
    }
  }

  #add(what: Message | Breach): void {
    this.#events.push({ what, at: this.#transcript.length });
    this.#onEvent();
  }
}
