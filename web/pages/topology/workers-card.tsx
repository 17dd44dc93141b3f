import type { WorkerView } from "../../../src/ui/views.ts";
import { address, NONE, uptime } from "../../core/format.ts";
import { StateBadge } from "../../parts/badge.tsx";
import { Card } from "../../parts/card.tsx";
import { processColumns } from "../../parts/pulse-columns.tsx";
import { type Column, figure, Table } from "../../parts/table.tsx";

const COLUMNS: Column<WorkerView>[] = [
  { title: "Worker", cell: ({ name }) => name },
  { title: "Address", cell: (worker) => address(worker) ?? NONE },
  {
    title: "State",
    kind: "wide",
    cell: ({ trouble }) =>
      trouble === undefined ? <StateBadge state="running" /> : <span class="bad">{trouble}</span>,
  },
  figure("Tasks", ({ taskCount }) => taskCount),
  figure("Uptime", ({ uptimeSecs }) => uptimeSecs, uptime),
  ...processColumns<WorkerView>(({ process }) => (process ? [process] : [])),
];

export function WorkersCard({ workers }: { workers: readonly WorkerView[] }) {
  return (
    <Card title="Workers">
      <Table columns={COLUMNS} rows={workers} keyOf={({ name }) => name} empty="No worker has been placed yet." />
    </Card>
  );
}
