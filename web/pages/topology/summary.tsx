import type { TopologyView } from "../../../src/ui/views.ts";
import { PulseCharts } from "../../charts/pulse-charts.tsx";
import { GraphCard } from "../../graph/graph-card.tsx";
import { ConfigCard } from "../../parts/config-card.tsx";
import { ErrorsCard } from "../../parts/errors-card.tsx";
import { PulseStats } from "../../parts/pulse-stats.tsx";
import { ComponentsCard } from "./components-card.tsx";
import { FailureVerdict, PaceVerdict } from "./verdicts.tsx";
import { WorkersCard } from "./workers-card.tsx";

export function SummaryPage({ topology }: { topology: TopologyView }) {
  const { id, components, now, history, workers, errors, config } = topology;
  const totals = components.flatMap((component) => (component.role === "spout" ? component.totals : []));
  return (
    <>
      <div class="pair">
        <PaceVerdict topology={topology} />
        <FailureVerdict topology={topology} />
      </div>
      <PulseStats kind="spout" now={now} totals={totals} />
      <GraphCard topology={topology} />
      <PulseCharts kind="spout" history={history} />
      <ComponentsCard topology={topology} />
      <ErrorsCard topology={id} errors={errors} />
      <WorkersCard workers={workers} />
      <ConfigCard config={config} />
    </>
  );
}
