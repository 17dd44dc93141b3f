import process from "node:process";
import type { Insight } from "../engine/insight/insight.ts";
import { maskedBlame, maskedFigures, maskedSpan } from "../secrets/findings.ts";
import { mask } from "../secrets/mask.ts";
import type { AnswerOf, Ask, ProcessUsage, QueryOf, Topic } from "./inquiry.ts";

type Answers = { readonly [T in Topic]: (query: QueryOf<T>) => AnswerOf<T> | Promise<AnswerOf<T>> };

export type ScanLogs = Answers["logs"];

/** Answers questions about this process's tasks. Only a cluster's worker has `logs` of its own. */
export function probeOf(insight: Insight, logs: ScanLogs = () => ({ stretches: [], problems: [] })): Ask {
  const answers: Answers = {
    async figures() {
      const pids = insight.tasks.flatMap(({ meter }) => [...meter.pids]);
      const children = (await Promise.all(pids.map(usageOf))).filter((usage) => usage !== undefined);
      const { user, system } = process.cpuUsage();
      return {
        ...{ startedMs: performance.timeOrigin, uptimeMs: performance.now(), children },
        tasks: insight.figures().map(maskedFigures),
        process: { pid: process.pid, cpuSecs: (user + system) / 1e6, rssBytes: process.memoryUsage.rss() },
      };
    },
    spans: ({ trace }) => insight.spans(trace).map(maskedSpan),
    failures(query) {
      const { recent, counts } = insight.failures(query);
      return {
        counts,
        recent: recent.map((failure) => ({
          ...failure,
          messageId: mask(failure.messageId),
          blames: failure.blames.map(maskedBlame),
        })),
      };
    },
    tap: async (query) => (await insight.tap(query)).map((tuple) => ({ ...tuple, values: tuple.values.map(mask) })),
    logs,
  };
  return async (topic, query) => answers[topic](query);
}

/** Undefined for a process that has just ended. */
async function usageOf(pid: number): Promise<ProcessUsage | undefined> {
  const { default: pidusage } = await import("pidusage");
  const usage = await pidusage(pid).catch(() => undefined);
  return usage && { pid, cpuSecs: usage.ctime / 1000, rssBytes: usage.memory };
}
