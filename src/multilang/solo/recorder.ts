import { Buffer } from "node:buffer";
import { appendFileSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { delegate } from "../../engine/delegate.ts";
import { describeError, ExplainedError } from "../../engine/errors.ts";
import type { HostContext, HostedBolt, HostedSpout } from "../../engine/hosting.ts";
import type { EngineTuple } from "../../engine/tuple.ts";
import { maskValue } from "../../secrets/mask.ts";
import { quoteWord } from "../diagnosis.ts";
import { wireId } from "../shell-spout.ts";
import { entryLine, type Header, headerLine, tupleLine } from "./recording.ts";

const KEPT_PER_TASK = 5;
/** The config in a header may hold passwords written in the clear, and the tuples are the user's data. */
const PRIVATE = { mode: 0o600 };

/** Gives each child process of one run a recording, and keeps only each task's latest few. */
export class Recorder {
  readonly #folder: string;
  readonly #filesByTask = new Map<number, string[]>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  bolt<T extends HostedBolt>(context: HostContext, header: Header, create: (context: HostContext) => T): T {
    const tape = this.#tape(context, header);
    const bolt = create(tape.context);
    return delegate<HostedBolt>(bolt, {
      execute(tuple, out) {
        tape.add(() => tupleLine(tuple as unknown as EngineTuple));
        return bolt.execute(tuple, out);
      },
      flush() {
        tape.flush();
        bolt.flush?.();
      },
    }) as T;
  }

  spout<T extends HostedSpout>(context: HostContext, header: Header, create: (context: HostContext) => T): T {
    const tape = this.#tape(context, header);
    const spout = create(tape.context);
    let after = 0;
    tape.lastLine = () => entryLine({ after });
    const hear =
      (verdict: "ack" | "fail"): NonNullable<HostedSpout["ack"]> =>
      (id, out) => {
        tape.add(() => entryLine({ after, verdict, id: maskValue(wireId(id)) }));
        return spout[verdict]?.(id, out);
      };
    return delegate<HostedSpout>(spout, {
      open(out) {
        const send: typeof out.send = (...emit) => {
          after++;
          return out.send(...emit);
        };
        return spout.open?.(delegate(out, { send }));
      },
      close() {
        tape.end();
        return spout.close?.();
      },
      ack: hear("ack"),
      fail: hear("fail"),
      flush() {
        tape.flush();
        spout.flush?.();
      },
    }) as T;
  }

  #tape(context: HostContext, header: Header): Tape {
    const files = this.#filesByTask.get(context.taskId) ?? [];
    this.#filesByTask.set(context.taskId, files);
    return new Tape(context, headerLine(header), () => {
      mkdirSync(this.#folder, { recursive: true });
      const prefix = `${context.componentId.replace(/[^\p{L}\p{N}_-]/gu, "_")}-${context.taskId}.`;
      // Numbers go on from an earlier run's, whose recordings are left alone.
      const taken = readdirSync(this.#folder).map(
        (name) => (name.startsWith(prefix) && Number.parseInt(name.slice(prefix.length), 10)) || 0,
      );
      const file = join(this.#folder, `${prefix}${taken.reduce((a, b) => Math.max(a, b), 0) + 1}.jsonl`);
      if (files.push(file) > KEPT_PER_TASK) rmSync(files.shift() as string, { force: true });
      return file;
    });
  }
}

/** One recording. A failure to write ends it with a warning, and the run goes on. */
class Tape {
  /** The task's, with crashes pointing to this recording. */
  readonly context: HostContext;
  lastLine = () => "";
  readonly #header: Buffer;
  #file: string | undefined;
  #unwritten = "";
  #bytes = 0;

  constructor(context: HostContext, header: string, createFile: () => string) {
    this.#header = Buffer.from(header);
    const crash = (error: unknown, cured?: boolean) => {
      this.end();
      if (this.#file && error instanceof ExplainedError)
        error.message += `\n  replay: shamal replay ${quoteWord(this.#file)}`;
      context.crash(error, cured);
    };
    this.context = { ...context, crash };
    this.#guarded(() => {
      this.#file = createFile();
      writeFileSync(this.#file, header, PRIVATE);
    });
  }

  add(line: () => string): void {
    if (this.#file === undefined) return;
    try {
      this.#unwritten += line();
    } catch {
      // What neither JSON nor msgpack can hold does not reach the child either.
    }
  }

  flush(): void {
    const [file, text] = [this.#file, this.#unwritten];
    if (file === undefined || text === "") return;
    this.#unwritten = "";
    this.#guarded(() => {
      appendFileSync(file, text, PRIVATE);
      this.#bytes += Buffer.byteLength(text);
      if (this.#bytes > this.context.settings["shamal.record.max.bytes"]) this.#dropOlderHalf(file);
    });
  }

  end(): void {
    this.add(this.lastLine);
    this.lastLine = () => "";
    this.flush();
  }

  /** The last entry is kept whatever its size. */
  #dropOlderHalf(file: string): void {
    const entries = readFileSync(file).subarray(this.#header.length);
    const cut = Math.min(entries.length - this.context.settings["shamal.record.max.bytes"] / 2, entries.length - 2);
    const kept = entries.subarray(entries.lastIndexOf("\n", Math.floor(cut)) + 1);
    writeFileSync(`${file}.tmp`, Buffer.concat([this.#header, kept]), PRIVATE);
    renameSync(`${file}.tmp`, file);
    this.#bytes = kept.length;
  }

  #guarded(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.#file = undefined;
      this.context.log.warnOnce("recording", `this task is not being recorded: ${describeError(error)}`);
    }
  }
}
