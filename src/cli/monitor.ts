import { setTimeout as delay } from "node:timers/promises";
import { ALL_TIME, type ExecutorSummary } from "../storm/nimbus/cluster-structs.ts";
import { NimbusError } from "../storm/nimbus/errors.ts";
import { describe } from "../topology/describe.ts";
import { suggest } from "../topology/suggest.ts";
import { EXIT } from "./exit-status.ts";
import { type NimbusFlags, nimbusSession } from "./nimbus-session.ts";
import type { Output } from "./output.ts";
import { printResult } from "./print-result.ts";

interface MonitorFlags extends NimbusFlags {
  readonly interval: number;
  readonly component?: string;
  readonly stream: string;
  readonly watch: "emitted" | "transferred";
}

/** `shamal monitor`. With a component, it ends only on an error, or when its reader has gone. */
export function monitorCommand(name: string, flags: MonitorFlags, output: Output): Promise<number> {
  const { interval, component, stream, watch } = flags;
  return nimbusSession(flags, output, async (nimbus) => {
    const { executors } = await nimbus.describe(name);
    const ids = [...new Set(executors.map(({ component_id }) => component_id))].sort();
    if (component === undefined) return printResult(`Available components for ${name}:`, ...ids);
    if (!ids.includes(component)) {
      throw new NimbusError(`"${name}" has no running component ${describe(component)}. ${suggest(component, ids)}`);
    }
    const sample = (all: readonly ExecutorSummary[]) => {
      const own = all.filter(({ component_id }) => component_id === component);
      const counts = own.flatMap(({ stats }) => [...(stats?.[watch].get(ALL_TIME) ?? [])]);
      // Storm names a stream only once it has been used, and has streams of its own.
      const streams = [...new Set(counts.map(([id]) => id))].filter((id) => !id.startsWith("__"));
      if (streams.length > 0 && !counts.some(([id]) => id === stream)) {
        throw new NimbusError(
          `${describe(component)} has ${watch} nothing on a stream ${describe(stream)}. ${suggest(stream, streams)}`,
        );
      }
      const total = counts.reduce((sum, [id, count]) => sum + (id === stream ? Number(count) : 0), 0);
      return { executors: own.length, total, timeMs: performance.now() };
    };
    let last = sample(executors);
    printResult(
      ["topology", "component", "parallelism", "stream", "time-diff ms", watch, "throughput (Kt/s)"].join("\t"),
    );
    while (!output.terminal.closed.aborted) {
      await delay(1000 * interval);
      const now = sample((await nimbus.describe(name)).executors);
      // A worker that restarts counts from 0 again.
      const [count, elapsedMs] = [Math.max(0, now.total - last.total), Math.round(now.timeMs - last.timeMs)];
      printResult(
        [name, component, now.executors, stream, elapsedMs, count, (count / elapsedMs).toFixed(3)].join("\t"),
      );
      last = now;
    }
    return EXIT.clean;
  });
}
