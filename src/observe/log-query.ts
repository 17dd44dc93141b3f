import type { LogRecord } from "../engine/log.ts";
import type { LogLevel } from "../topology/component.ts";

export const MAX_LOG_ENTRIES = 1000;

export interface LogQuery {
  readonly component?: string | undefined;
  readonly task?: number | undefined;
  /** The least level. */
  readonly level?: LogLevel | undefined;
  /** Text that the message holds, in any letter case. */
  readonly search?: string | undefined;
  /** A page's `newer` or `older`. Without either, the latest entries. */
  readonly after?: string | undefined;
  readonly before?: string | undefined;
  readonly limit?: number | undefined;
}

export interface LogEntry extends LogRecord {
  /** Since 1970. */
  readonly timeMs: number;
  /** Whose log it is in, such as `node1:6700`. */
  readonly worker?: string | undefined;
}

export interface LogPage {
  /** Oldest first. */
  readonly entries: readonly LogEntry[];
  readonly newer: string;
  /** Whether a query with `after` stopped short of the end, so that the next need not wait. */
  readonly hasNewer?: boolean;
  /** Absent at the start of the logs. A page may be empty and have this, since one query reads only so much. */
  readonly older?: string | undefined;
  /** A sentence for each log that could not be read. */
  readonly problems: readonly string[];
}
