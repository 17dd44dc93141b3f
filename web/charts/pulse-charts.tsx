import type { ComponentView, Pulse } from "../../src/ui/views.ts";
import { brief, duration, percent, rate } from "../core/format.ts";
import { Chart, type Series } from "./chart.tsx";

const FAILED: Series = { label: "Failed", field: "failedRate", look: "bad" };
const BLOCKED: Series = { label: "Held up downstream", field: "blocked", look: "second" };

const LATENCY: readonly Series[] = [
  { label: "Mean", field: "latencyMs", look: "main" },
  { label: "99th percentile", field: "latencyP99Ms", look: "second" },
];

const BY_ROLE = {
  spout: {
    throughput: [
      { label: "Emitted", field: "emittedRate", look: "main" },
      { label: "Acked", field: "ackedRate", look: "second" },
      FAILED,
    ],
    latency: "Latency from emit to ack",
    backlog: "Awaiting a verdict",
  },
  bolt: {
    throughput: [
      { label: "In", field: "executedRate", look: "main" },
      { label: "Out", field: "emittedRate", look: "second" },
      FAILED,
    ],
    latency: "Latency of one tuple",
    backlog: "Queued or held",
  },
} as const;

export function PulseCharts({ kind, history }: { kind: ComponentView["role"]; history: readonly Pulse[] }) {
  const { throughput, latency, backlog } = BY_ROLE[kind];
  const waiting: Series = { label: backlog, field: "backlog", look: "main" };
  const working: Series = { label: "Working", field: "capacity", look: "main" };
  return (
    <div class="charts" data-kind={kind}>
      <Chart title="Throughput" history={history} series={throughput} format={rate} />
      <Chart title={latency} history={history} series={LATENCY} format={duration} />
      <Chart title="Backlog" history={history} series={[waiting]} format={brief} />
      {kind === "bolt" && (
        <Chart title="Capacity" history={history} series={[working, BLOCKED]} format={percent} top={1} />
      )}
    </div>
  );
}
