import type { LogRecord } from "../engine/log.ts";
import { escapeControls, printableLines } from "./terminal-text.ts";

export const LOG_FORMATS = ["text", "json"] as const;
export type LogFormat = (typeof LOG_FORMATS)[number];

/** Every line of a message repeats the tag, so `grep` finds all of a traceback and no child can forge a record. */
export function textLines({ level, message, component, task, source }: LogRecord, time: Date): string {
  const author = [component ?? "shamal", task].filter((part) => part !== undefined).join(":");
  const tag = escapeControls(source ? `${author} ${source}` : author);
  const prefix = `${clockTime(time)} ${level.toUpperCase().padEnd(5)} [${tag}]`;
  return printableLines(message)
    .map((line, index) => `${prefix} ${index === 0 ? "" : "| "}${line}\n`)
    .join("");
}

export function jsonLine({ level, component, task, source, message }: LogRecord, time: Date, details?: object): string {
  return `${escapeControls(JSON.stringify({ time, level, component, task, source, message, ...details }))}\n`;
}

export function clockTime(time: Date): string {
  const clock = [time.getHours(), time.getMinutes(), time.getSeconds()].map((part) => String(part).padStart(2, "0"));
  return `${clock.join(":")}.${String(time.getMilliseconds()).padStart(3, "0")}`;
}
