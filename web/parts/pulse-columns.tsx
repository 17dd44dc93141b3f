import type { ProcessView, Pulse, Totals } from "../../src/ui/views.ts";
import { brief, bytes, count, duration, NONE, percent, rate } from "../core/format.ts";
import { sumOf } from "../core/sum.ts";
import { Meter } from "./meter.tsx";
import { type Column, figure, mishaps } from "./table.tsx";

/** For components and for tasks. A spout executes nothing, and so has no capacity. */
export function pulseColumns<Row extends { now: Pulse; totals: Totals }>(isBolt: (row: Row) => boolean): Column<Row>[] {
  return [
    figure("In", (row) => (isBolt(row) ? row.now.executedRate : undefined), rate),
    figure("Out", ({ now }) => now.emittedRate, rate),
    figure("Latency", ({ now }) => now.latencyMs, duration),
    figure("Backlog", ({ now }) => now.backlog, brief),
    {
      ...figure("Capacity", (row) => (isBolt(row) ? row.now.capacity : undefined)),
      hint: "The share of the time that it works",
      cell: (row) => (isBolt(row) ? <Meter share={row.now.capacity} /> : NONE),
    },
    figure("Acked", ({ totals }) => totals.acked, count),
    mishaps("Failed", ({ totals }) => totals.failed),
    mishaps("Restarts", ({ totals }) => totals.restarts),
  ];
}

export function processColumns<Row>(processesOf: (row: Row) => readonly ProcessView[]): Column<Row>[] {
  const total = (amountOf: (process: ProcessView) => number | undefined) => (row: Row) => {
    const amounts = processesOf(row).flatMap((process) => amountOf(process) ?? []);
    return amounts.length === 0 ? undefined : sumOf(amounts, Number);
  };
  const pidsOf = (row: Row) => processesOf(row).map(({ pid }) => pid);
  const [cpuOf, memoryOf] = [total(({ cpu }) => cpu), total(({ rssBytes }) => rssBytes)];
  return [
    { title: "PID", kind: "number", cell: (row) => pidsOf(row).join(", ") || NONE },
    { ...figure("CPU", cpuOf, percent), hint: "100% is one core" },
    figure("Memory", memoryOf, bytes),
  ];
}
