import { Buffer } from "node:buffer";
import process from "node:process";
import { format as formatArguments } from "node:util";
import type { LogSink } from "../engine/log.ts";
import { jsonLine, type LogFormat } from "../observe/log-format.ts";
import { createLogSink } from "../observe/log-sink.ts";
import { printableLines } from "../observe/terminal-text.ts";
import { mask } from "../secrets/mask.ts";
import type { LogLevel } from "../topology/component.ts";
import { formatLocation, formatProblem, type Problem } from "../topology/problem.ts";
import { Terminal } from "./terminal.ts";

/** Everything that the command says on stderr. Under the JSON format, each line of it is a record. */
export class Output {
  readonly terminal = new Terminal();
  readonly #format: LogFormat;

  constructor(format: LogFormat) {
    this.#format = format;
  }

  /** The run's log. From here on it also takes what the user's code prints to stderr. */
  openLog(level: LogLevel, afterWrite?: (length: number) => void): LogSink {
    const write = (text: string) => {
      this.terminal.write(text);
      afterWrite?.(text.length);
    };
    const log = createLogSink({ format: this.#format, level, write });
    captureStderr(log);
    return log;
  }

  /** Says a result, which no log level hides. `details` are further fields of its JSON record. */
  say(level: LogLevel, text: string, details?: object, message = text): void {
    this.terminal.write(
      this.#format === "json"
        ? jsonLine({ level, message: mask(message) }, new Date(), details)
        : `${printableLines(mask(text)).join("\n")}\n`,
    );
  }

  error(message: string): void {
    this.problem("error", { message });
  }

  /** In the form that compilers use, which editors and terminals turn into links. */
  problem(level: "error" | "warn", problem: Problem): void {
    const { location, message } = problem;
    const text = `${location ? `${formatLocation(location)}: ` : ""}${level === "warn" ? "warning" : level}: ${message}`;
    this.say(level, text, location, formatProblem(problem));
  }

  showProgress(lines: readonly string[]): void {
    if (this.#format === "text") this.terminal.showStatus(lines);
  }
}

function captureStderr(log: LogSink): void {
  console.error = (...parts) => log({ level: "error", message: formatArguments(...parts), source: "stderr" });
  capture("stderr", "warn", log);
}

/** Makes log records of what the user's code prints to stdout. */
export function captureStdout(log: LogSink): void {
  console.log = (...parts) => log({ level: "info", message: formatArguments(...parts), source: "stdout" });
  capture("stdout", "info", log);
}

function capture(source: "stdout" | "stderr", level: LogLevel, log: LogSink): void {
  process[source].write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    const message = Buffer.from(chunk).toString().trimEnd();
    if (message !== "") log({ level, message, source });
    const callback = rest.at(-1);
    if (typeof callback === "function") process.nextTick(callback);
    return true;
  };
}
