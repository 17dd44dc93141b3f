import type { LogLevel } from "../topology/component.ts";

/** In Storm's order: a child's numeric level is an index into this. */
export const LOG_LEVELS = ["trace", "debug", "info", "warn", "error"] as const satisfies readonly LogLevel[];

/** One message of a run's log. */
export interface LogRecord {
  readonly level: LogLevel;
  readonly message: string;
  /** Absent from a record about the run as a whole. */
  readonly component?: string | undefined;
  readonly task?: number;
  /** Set when a child printed the line instead of sending a `log` command. */
  readonly source?: "stdout" | "stderr";
}

export type LogSink = (record: LogRecord) => void;
