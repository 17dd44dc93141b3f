// The figures of some tasks, added up under Storm's keys.
import type { TaskFigures } from "../../engine/insight/figures.ts";
import { countOf } from "../../engine/insight/histogram.ts";
import { decimalText } from "./format.ts";

type Tasks = readonly TaskFigures[];

export function sumOf<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((sum, item) => sum + amountOf(item), 0);
}

export function emitKeys(sources: readonly Pick<TaskFigures, "emitted" | "transferred">[]) {
  return {
    emitted: sumOf(sources, ({ emitted }) => emitted),
    transferred: sumOf(sources, ({ transferred }) => transferred),
  };
}

export function spoutKeys(tasks: Tasks) {
  return { ...emitKeys(tasks), ...verdictKeys(tasks), completeLatency: meanText(tasks, "latency") };
}

export function boltKeys(tasks: Tasks) {
  return {
    ...emitKeys(tasks),
    ...verdictKeys(tasks),
    executed: sumOf(tasks, ({ executed }) => executed),
    executeLatency: meanText(tasks, "executeLatency"),
    processLatency: meanText(tasks, "latency"),
  };
}

export function outputRows(tasks: Tasks) {
  const outputs = tasks.flatMap((task) => task.outputs);
  return [...new Set(outputs.map(({ stream }) => stream))].map((stream) => ({
    stream,
    ...emitKeys(outputs.filter((output) => output.stream === stream)),
  }));
}

export function spoutOutputRows(tasks: Tasks) {
  const { completeLatency } = spoutKeys(tasks);
  return withVerdicts(outputRows(tasks), ({ emitted }) => emitted, tasks).map((row) => ({ ...row, completeLatency }));
}

export function inputRows(tasks: Tasks) {
  const { executeLatency, processLatency } = boltKeys(tasks);
  const rows = new Map<string, TaskFigures["inputs"][number]>();
  for (const { component, stream, executed } of tasks.flatMap((task) => task.inputs)) {
    const key = JSON.stringify([component, stream]);
    rows.set(key, { component, stream, executed: executed + (rows.get(key)?.executed ?? 0) });
  }
  return withVerdicts([...rows.values()], ({ executed }) => executed, tasks).map((row) => ({
    ...row,
    ...{ encodedComponentId: encodeURIComponent(row.component), executeLatency, processLatency },
  }));
}

/** Verdicts are counted by task and not by stream, so streams share them by their traffic. The shares add up exactly. */
function withVerdicts<Row extends object>(rows: readonly Row[], trafficOf: (row: Row) => number, tasks: Tasks) {
  const { acked, failed } = verdictKeys(tasks);
  const traffic = sumOf(rows, trafficOf);
  const upTo = (index: number) =>
    index === rows.length ? 1 : sumOf(rows.slice(0, index), trafficOf) / Math.max(1, traffic);
  return rows.map((row, index) => {
    const shareOf = (total: number) => Math.round(total * upTo(index + 1)) - Math.round(total * upTo(index));
    return { ...row, acked: shareOf(acked), failed: shareOf(failed) };
  });
}

function verdictKeys(tasks: Tasks) {
  return { acked: sumOf(tasks, ({ acked }) => acked), failed: sumOf(tasks, ({ failed }) => failed) };
}

function meanText(tasks: Tasks, key: "latency" | "executeLatency"): string {
  const count = sumOf(tasks, (task) => countOf(task[key]));
  return decimalText(count === 0 ? 0 : sumOf(tasks, (task) => task[key].sum) / count);
}
