import { Buffer } from "node:buffer";
import { Console } from "node:console";
import { writeSync } from "node:fs";
import process from "node:process";
import { isatty } from "node:tty";

const STDERR = 2;
const CLEAR_LINE = "\r\x1b[K";
const LINE_UP = "\x1b[A";
const [WRAP_OFF, WRAP_ON] = ["\x1b[?7l", "\x1b[?7h"];
const RETRY_MS = 1;

/**
 * The process's stderr, with status lines below the log when it is a terminal. Writes block, as in any Unix tool:
 * a slow reader slows the run instead of swelling a buffer, and nothing is left to flush at exit.
 */
export class Terminal {
  readonly isInteractive = isatty(STDERR) && process.env.TERM !== "dumb";
  readonly #closed = new AbortController();
  readonly #sleeper = new Int32Array(new SharedArrayBuffer(4));
  #status: readonly string[] = [];
  #isStdoutMidLine = false;

  constructor() {
    // Deno's own console writes past the process's streams, where neither a closed pipe nor a printed line is seen.
    if ("Deno" in globalThis) Object.assign(console, new Console(process.stdout, process.stderr));
    process.stdout.on("error", () => this.#closed.abort());
    if (this.isInteractive && process.stdout.isTTY) this.#makeWayForStdout();
  }

  /** Aborted when the reader of stdout or stderr has gone. */
  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** Takes whole lines. */
  write(text: string): void {
    this.#isStdoutMidLine = false;
    this.#send(this.#erasure() + text + this.#drawing());
  }

  /** Lines that do not fit the screen are left out, except the last. None removes the status. */
  showStatus(lines: readonly string[]): void {
    if (!this.isInteractive || this.#isStdoutMidLine) return;
    const erasure = this.#erasure();
    const room = Math.max(0, (process.stderr.rows || 24) - 2);
    this.#status = [...lines.slice(0, -1).slice(0, room), ...lines.slice(-1)];
    this.#send(erasure + this.#drawing());
  }

  /** A line that wrapped could not be erased. */
  #drawing(): string {
    return this.#status.length === 0 ? "" : WRAP_OFF + this.#status.join("\n") + WRAP_ON;
  }

  #erasure(): string {
    return this.#status.map(() => CLEAR_LINE).join(LINE_UP);
  }

  #makeWayForStdout(): void {
    const { write } = process.stdout;
    process.stdout.write = (...args: [chunk: string | Uint8Array]) => {
      const [chunk] = args;
      this.showStatus([]);
      if (chunk.length > 0) this.#isStdoutMidLine = !["\n", 10].includes(chunk.at(-1) ?? "");
      return write.apply(process.stdout, args);
    };
  }

  #send(text: string): void {
    const bytes = Buffer.from(text);
    for (let sent = 0; sent < bytes.length; ) {
      try {
        sent += writeSync(STDERR, bytes, sent);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EAGAIN") {
          this.#closed.abort();
          return;
        }
        Atomics.wait(this.#sleeper, 0, 0, RETRY_MS);
      }
    }
  }
}
