import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { jsonLine } from "../../../src/observe/log-format.ts";
import type { LogPage, LogQuery } from "../../../src/observe/log-query.ts";
import { scanFolder } from "../../../src/observe/logs/folder-scan.ts";
import { pageOf } from "../../../src/observe/logs/page.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";

export const messagesOf = ({ entries }: Pick<LogPage, "entries">) => entries.map(({ message }) => message);

/** One topology's logs on one machine. Each record is a millisecond later than the one before. */
export function logFolder(folder = scratchFolder()) {
  let timeMs = Date.now() - 10 ** 7;
  const fileOf = (port: number) => join(folder, String(port), "worker.log");
  const append = (port: number, text: string) => {
    mkdirSync(dirname(fileOf(port)), { recursive: true });
    appendFileSync(fileOf(port), text);
  };
  const lineOf = (message: string, more = {}) => jsonLine({ level: "info", message, ...more }, new Date(timeMs++));
  return {
    ...{ folder, fileOf, append, lineOf },
    write: (port: number, message: string, more = {}) => append(port, lineOf(message, more)),
    page: (query: LogQuery = {}) => pageOf(query, (scan) => scanFolder(folder, "node", { ...scan, skip: [] })),
  };
}
