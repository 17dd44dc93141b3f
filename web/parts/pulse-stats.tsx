import type { ComponentView, Pulse, Totals } from "../../src/ui/views.ts";
import { count, duration, percent, rate } from "../core/format.ts";
import { sumOf } from "../core/sum.ts";
import { type Stat, Stats } from "./stats.tsx";

interface Props {
  readonly kind: ComponentView["role"];
  readonly now: Pulse | undefined;
  /** They are added up. */
  readonly totals: readonly Totals[];
}

export function PulseStats({ kind, now, totals }: Props) {
  const total = (key: keyof Totals) => sumOf(totals, (one) => one[key]);
  const flow = (label: string, key: "executed" | "emitted" | "acked" | "failed"): Stat => ({
    label,
    value: rate(now?.[`${key}Rate`]),
    note: `${count(total(key))} in all`,
  });
  const failed = { ...flow("Failed", "failed"), isBad: Boolean(now?.failedRate) };
  const latency = { label: "Latency", value: duration(now?.latencyMs), note: `p99 ${duration(now?.latencyP99Ms)}` };
  const backlog = count(now?.backlog);
  const stats: Stat[] =
    kind === "spout"
      ? [
          flow("Emitted", "emitted"),
          flow("Acked", "acked"),
          failed,
          latency,
          { label: "Pending", value: backlog, note: "awaiting a verdict" },
        ]
      : [
          flow("In", "executed"),
          flow("Out", "emitted"),
          failed,
          latency,
          { label: "Backlog", value: backlog, note: "queued or held" },
          { label: "Capacity", value: percent(now?.capacity), note: "of the time at work" },
        ];
  return <Stats stats={stats} />;
}
