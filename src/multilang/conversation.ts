import type { Buffer } from "node:buffer";
import { type Cancel, type Clock, every, inStep } from "../engine/clock.ts";
import { ExplainedError } from "../engine/errors.ts";
import type { TaskMetrics } from "../engine/insight/task-metrics.ts";
import { LOG_LEVELS } from "../engine/log.ts";
import type { TaskLog } from "../engine/task-log.ts";
import type { Settings } from "../topology/settings.ts";
import { shorten } from "../values/json-encode.ts";
import { Child } from "./child.ts";
import type { ChildEnd } from "./child-error.ts";
import { Coalescer } from "./coalescer.ts";
import { inspectLaunch, type Trouble } from "./diagnosis.ts";
import { type FrameReader, type FrameWriter, isMessage, type Message, ProtocolError } from "./frames.ts";
import type { Introduction } from "./handshake.ts";
import { JsonFrameReader } from "./json-reader.ts";
import type { Launch } from "./launch.ts";
import { LineSplitter } from "./line-splitter.ts";
import { takeMetricsCommand } from "./metrics-command.ts";
import { Mistakes, showField } from "./mistakes.ts";
import { MsgpackFrameReader } from "./msgpack-reader.ts";
import type { Nursery } from "./nursery.ts";
import { PrintedOutput } from "./printed-output.ts";
import { Vigil } from "./vigil.ts";
import { PULSE_MS, Watchdog } from "./watchdog.ts";
import { BatchWriter, END, JsonWriter, MsgpackWriter } from "./writers.ts";

const DIALECT_VERSION = 1;

export interface ConversationOptions {
  readonly launch: Launch;
  readonly introduction: Introduction;
  readonly nursery: Nursery;
  readonly settings: Settings;
  readonly clock: Clock;
  readonly log: TaskLog;
  readonly metrics: TaskMetrics;
  /** Has the pid of the child while it runs. */
  readonly pids?: Set<number>;
  abort(error: Error): void;
}

/** The side of a conversation that differs between a bolt and a spout. */
export interface Role {
  readonly role: "spout" | "bolt";
  /** How many tuples or commands the child has yet to work through. */
  readonly backlog: number;
  /** Capabilities beyond `batch`, which they all need. */
  readonly offers?: readonly string[];
  /** A frame that must arrive before all that is yet to be flushed. */
  preface?(): string | undefined;
  /** The handshake is done. */
  greeted(): void;
  /** Takes a message, unless it is not one of this role's. */
  command(message: Message): boolean;
  /** Takes a batch's item in short form: an ack or an emit. */
  shortItem(item: number | readonly unknown[]): void;
  /** The child has worked through its input up to this tuple id. */
  progressed?(id: number): void;
  /** pystorm follows each `error` with a `sync` of its own, while for other clients that one is an answer. */
  synced(afterError: boolean): void;
  /** All that has arrived so far has been passed on. */
  listened(): void;
  pulse(): void;
  /** What the child owes, if anything: its cause completes "It did not ...". */
  owed(): Trouble | undefined;
  /** The child is gone, though it was not asked to go. */
  lost(end: ChildEnd): void;
}

/** Multilang with one child process: the handshake, framing, liveness and the messages that every child may send. */
export class Conversation {
  writer: FrameWriter;
  batched = false;
  /** The capabilities that both sides have agreed on. */
  accepted: readonly string[] = [];
  /** Whether the child has waited for a reply since the last pulse. */
  asking = false;
  /** The engine is going to flush, at a time of its choosing, so the child's talk is no occasion to. */
  awaitsFlush = false;
  /** Set by `error`; a role clears it when the child shows that it has carried on. */
  lastError: string | undefined;
  readonly mistakes: Mistakes;
  readonly watchdog: Watchdog;
  readonly #options: ConversationOptions;
  readonly #role: Role;
  readonly #reader: FrameReader;
  readonly #printed: PrintedOutput;
  readonly #stderr = new LineSplitter((line) => this.#printed.line("stderr", line));
  readonly #mayBatch: boolean;
  readonly #naps: Coalescer;
  readonly #vigil: Vigil;
  #child: Child | undefined;
  #finished: Promise<void> = Promise.resolve();
  #cancelPulse: Cancel | undefined;
  #pulses = 0;
  #greeted = false;
  #paused = false;
  #closing = false;
  #justErred = false;
  #trouble: Trouble | undefined;

  constructor(options: ConversationOptions, role: Role) {
    const { settings, log, clock, launch } = options;
    this.#options = options;
    this.#role = role;
    this.mistakes = new Mistakes(settings["shamal.strict"], log, options.abort);
    this.watchdog = new Watchdog(settings);
    this.#printed = new PrintedOutput(log, clock);
    this.#naps = new Coalescer(clock, {
      close: () => this.#child?.pauseOutput(),
      open: () => this.#paused || this.#child?.resumeOutput(),
    });
    this.#vigil = new Vigil(clock);
    const msgpack = usesMsgpack(launch, settings);
    const sink = { message: (message: Message) => this.#frame(message), stray: (text: string) => this.#stray(text) };
    const limits = {
      maxBytes: settings["shamal.multilang.max.frame.bytes"],
      maxDepth: settings["shamal.value.max.depth"],
    };
    this.#reader = msgpack ? new MsgpackFrameReader(sink, limits) : new JsonFrameReader(sink, limits);
    this.writer = msgpack ? new MsgpackWriter() : new JsonWriter();
    this.#mayBatch = settings["shamal.multilang.batching"] && !msgpack;
  }

  get #offered(): readonly string[] {
    return this.#mayBatch ? ["batch", ...(this.#role.offers ?? [])] : [];
  }

  /** Bytes written to the child that its pipe has not taken. */
  get unwritten(): number {
    return this.#child?.unwritten ?? 0;
  }

  start(): void {
    this.#finished = this.#live();
  }

  flush(): void {
    this.awaitsFlush = false;
    const [preface, data] = [this.#role.preface?.(), this.writer.take()];
    if (preface !== undefined) this.#child?.write(`${preface}${END}${data ?? ""}`);
    else if (data !== undefined) this.#child?.write(data);
  }

  /** Sends a frame of the batched dialect that is JSON already. */
  sendText(frame: string): void {
    this.flush();
    this.#child?.write(frame + END);
  }

  /** Stops reading, and the watchdog with it, until `resumed`. */
  pauseUntil(resumed: Promise<void>): void {
    if (this.#paused || this.#closing) return;
    this.#paused = true;
    this.#child?.pauseOutput();
    void resumed.then(() => this.#resume());
  }

  /** Ends a child that cannot go on. The role hears of it through `lost`. */
  dismiss(trouble: Trouble): void {
    this.#trouble ??= trouble;
    void this.#child?.kill();
  }

  /**
   * Resolves once the child and its descendants are gone, with whether it left by itself.
   * What it says on its way out is still heard.
   */
  async close(leastGraceSecs = 0): Promise<boolean> {
    const { settings, log } = this.#options;
    const secs = Math.max(leastGraceSecs, settings["shamal.subprocess.stop.timeout.secs"]);
    this.#closing = true;
    this.flush();
    this.#resume();
    const left = this.watchdog.started ? await this.#child?.stop(secs * 1000) : await this.#child?.kill();
    await this.#finished;
    if (left !== false) return true;
    log.warn(
      `the child had not exited ${secs} s after its input was closed, and was ended by a signal. ` +
        "If it needs longer, raise shamal.subprocess.stop.timeout.secs",
    );
    return false;
  }

  async #live(): Promise<void> {
    const { launch } = this.#options;
    const trouble = inspectLaunch(launch) ?? (await this.#run());
    this.#cancelPulse?.();
    this.#stderr.end();
    this.#reader.end();
    this.#printed.reportDropped();
    if (this.#closing) return;
    const { lastError, watchdog } = this;
    this.#role.lost({ ...trouble, launch, started: watchdog.started, lastError, tail: this.#printed.tail });
  }

  async #run(): Promise<Trouble> {
    const { launch, nursery, clock, introduction } = this.#options;
    const listener = { stdout: this.#read, stderr: this.#stderr.push.bind(this.#stderr) };
    try {
      this.#child = await Child.start(launch, nursery, clock, listener);
    } catch (error) {
      return { cause: `cannot start: ${(error as Error).message}`, fix: NO_ROOM };
    }
    if (this.#closing) void this.#child.kill();
    this.#cancelPulse = every(clock, PULSE_MS, () => this.#pulse(), inStep(clock, PULSE_MS));
    const shamal = { version: DIALECT_VERSION, capabilities: this.#offered };
    try {
      this.writer.message({ ...introduction, pidDir: this.#child.pidDir, shamal });
    } catch (error) {
      this.dismiss({
        cause: `cannot be sent its config: ${(error as Error).message}`,
        fix: "change that config value",
      });
    }
    this.flush();
    const how = await this.#child.listedIn(this.#options.pids);
    const when = this.watchdog.started ? "" : this.#greeted ? " while it was starting" : " before the handshake";
    return this.#trouble ?? { cause: how.startsWith("cannot") ? how : how + when };
  }

  readonly #read = (chunk: Buffer): void => {
    if (this.#trouble) return;
    try {
      this.#reader.push(chunk);
      this.#role.listened();
      if (!this.awaitsFlush) this.flush();
      this.#naps.update(this.batched || this.asking ? 0 : this.#role.backlog);
      if (this.asking && this.#role.backlog > 1) this.#vigil.renew();
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.dismiss({ cause: error.message });
    }
  };

  #resume(): void {
    this.#paused = false;
    this.#child?.resumeOutput();
  }

  #stray(text: string): void {
    this.#printed.line("stdout", text);
    this.mistakes.tolerate(() => `printed ${JSON.stringify(shorten(text, 100))} to stdout, which carries the protocol`);
  }

  #frame(message: Message): void {
    this.watchdog.heard();
    if (message.command === "batch" && this.batched) this.#batch(message);
    else if (message.command === undefined && message.pid !== undefined && !this.#greeted) this.#greet(message);
    else this.#command(message);
  }

  #greet({ shamal, pid, role }: Message): void {
    this.#greeted = true;
    if ((role === "spout" || role === "bolt") && role !== this.#role.role) {
      this.dismiss({ cause: `is a ${role}, but was started as a ${this.#role.role}`, fix: WRONG_ROLE[role] });
      return;
    }
    const accepted = isMessage(shamal) && shamal.version === DIALECT_VERSION ? shamal.capabilities : [];
    this.batched = Array.isArray(accepted) && accepted.includes("batch") && this.#offered.includes("batch");
    this.accepted = this.batched ? this.#offered.filter((name) => (accepted as unknown[]).includes(name)) : [];
    if (this.batched) this.writer = new BatchWriter();
    this.#options.log.debug(
      `child ${showField(pid)} speaks ${this.batched ? "the batched dialect" : "plain multilang"}`,
    );
    this.#role.greeted();
  }

  #batch({ items, done }: Message): void {
    if (!Array.isArray(items)) throw new ProtocolError(`sent a batch whose items are ${showField(items)}`);
    for (const item of items) {
      if (typeof item === "number" || Array.isArray(item)) this.#role.shortItem(item);
      else if (isMessage(item)) this.#command(item);
      else throw new ProtocolError(`sent a batch with the item ${showField(item)}`);
    }
    if (typeof done === "number") this.#role.progressed?.(done);
  }

  #command(message: Message): void {
    const { command } = message;
    if (!this.#greeted) this.mistakes.tolerate(() => `sent ${showField(command)} before its pid`);
    const afterError = this.#justErred && !this.batched;
    this.#justErred = command === "error";
    if (command === "sync") {
      this.#role.synced(afterError);
    } else if (!this.#role.command(message)) {
      this.#report(message);
    }
  }

  #report(message: Message): void {
    const { log, abort } = this.#options;
    const { command, msg, level } = message;
    const text = typeof msg === "string" ? msg : showField(msg);
    if (command === "log") {
      log.write((typeof level === "number" && LOG_LEVELS[level]) || "info", text);
    } else if (command === "error") {
      this.lastError = shorten(text, 8000);
      // Stock clients report the closing of their input as an error.
      if (this.#closing && /EOF|end of file|nil:NilClass|for nil/.test(text)) log.debug(text);
      else log.recurringError(text.trimEnd());
    } else if (command === "metrics") {
      takeMetricsCommand(message, this.#options.metrics);
    } else if (command === "abort") {
      abort(new ExplainedError(text));
    } else {
      this.mistakes.warn("unknown command", `sent ${showField(message)}, which is not one of its commands`);
    }
  }

  #pulse(): void {
    this.asking = false;
    if (++this.#pulses % 4 === 0) this.#printed.reportDropped();
    if (this.#closing || this.#trouble || this.#paused) return;
    if (this.#greeted) this.#role.pulse();
    this.flush();
    const owed = this.#greeted ? this.#role.owed() : OWES_PID;
    const { watchdog } = this;
    const state = watchdog.pulse(owed !== undefined);
    if (state === "slow start") {
      this.#options.log.warn(
        `the child is still starting: it has yet to ${owed?.cause}. If it is not loading, ${owed?.fix}`,
      );
    } else if (state === "never started") {
      const cause = `did not ${owed?.cause} within ${watchdog.startTimeoutSecs} s of its launch`;
      this.dismiss({
        cause,
        fix: `if it needs longer, raise shamal.subprocess.start.timeout.secs; if not, ${owed?.fix}`,
      });
    } else if (state === "hung") {
      const cause = `hung: it was silent for ${watchdog.timeoutSecs} s, and did not ${owed?.cause}`;
      this.dismiss({ cause, fix: `if it needs longer, raise topology.subprocess.timeout.secs; if not, ${owed?.fix}` });
    }
  }
}

const NO_ROOM = "check that TMPDIR is a folder that can be written, and the limits on open files and processes";

const WRONG_ROLE = {
  spout: "list it among the topology's spouts, or give shamal feed the option --spout",
  bolt: "list it among the topology's bolts, or run shamal feed without --spout",
};

const OWES_PID: Trouble = {
  cause: "answer the handshake",
  fix: 'check that it writes {"pid": N} and a line "end", and flushes its stdout',
};

export function usesMsgpack({ command }: Launch, settings: Settings): boolean {
  const serializer = settings["topology.multilang.serializer"];
  if (serializer !== null) return /msgpack|messagepack/i.test(serializer);
  return /streamparse_run .*(-s|--serializer)[ =]msgpack\b/.test(command.join(" "));
}
