import process from "node:process";
import { LOG_LEVELS, type LogSink } from "../engine/log.ts";
import { maskedLog } from "../secrets/mask.ts";
import type { LogLevel } from "../topology/component.ts";
import { jsonLine, type LogFormat, textLines } from "./log-format.ts";

export interface LogSinkOptions {
  /** Default: text. */
  readonly format?: LogFormat | undefined;
  /** The least level that is written. Default: info. */
  readonly level?: LogLevel | undefined;
  /** Takes the whole lines of one record, with their line ends. Default: writes to stderr. */
  readonly write?: ((text: string) => void) | undefined;
}

export function createLogSink({ format = "text", level = "info", write = toStderr }: LogSinkOptions = {}): LogSink {
  const shown = new Set(LOG_LEVELS.slice(LOG_LEVELS.indexOf(level)));
  const render = format === "json" ? jsonLine : textLines;
  const show = maskedLog((record) => write(render(record, new Date())));
  return (record) => {
    if (shown.has(record.level)) show(record);
  };
}

function toStderr(text: string): void {
  process.stderr.write(text);
}
