import { LOG_LEVELS } from "../../engine/log.ts";
import { mask } from "../../secrets/mask.ts";
import type { LogEntry } from "../log-query.ts";

/** What `jsonLine` wrote. Undefined for any other line, such as the runtime's words at a crash. */
function entryIn(line: string): LogEntry | undefined {
  if (!line.startsWith("{")) return undefined;
  try {
    const { time, level, message, component, task, source } = JSON.parse(line);
    const timeMs = Date.parse(time);
    if (Number.isNaN(timeMs) || !LOG_LEVELS.includes(level) || typeof message !== "string") return undefined;
    return {
      ...{ timeMs, level, message },
      ...(typeof component === "string" && { component }),
      ...(Number.isInteger(task) && { task }),
      ...((source === "stdout" || source === "stderr") && { source }),
    };
  } catch {
    return undefined;
  }
}

/** A line that is not a record gets the time of the record before it, or else after it, or else `fallbackMs`. */
export function entriesIn(lines: readonly string[], fallbackMs: number): LogEntry[] {
  const records = lines.map(entryIn);
  let timeMs = records.find((record) => record !== undefined)?.timeMs ?? fallbackMs;
  return lines.map((message, index) => {
    const record = records[index];
    timeMs = record?.timeMs ?? timeMs;
    return record ?? { timeMs, level: "warn", message: mask(message), source: "stderr" };
  });
}
