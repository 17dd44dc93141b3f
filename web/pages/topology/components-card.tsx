import { useState } from "preact/hooks";
import type { ComponentView, TopologyView } from "../../../src/ui/views.ts";
import { BottleneckBadge } from "../../parts/badge.tsx";
import { Card } from "../../parts/card.tsx";
import { ComponentLink } from "../../parts/component-link.tsx";
import { gistOf } from "../../parts/errors-card.tsx";
import { Icon } from "../../parts/icon.tsx";
import { pulseColumns } from "../../parts/pulse-columns.tsx";
import { holds, SearchBox } from "../../parts/search-box.tsx";
import { figure, Table } from "../../parts/table.tsx";

export function ComponentsCard({ topology }: { topology: TopologyView }) {
  const [wanted, setWanted] = useState("");
  const nameCell = ({ id, role, lastError }: ComponentView) => (
    <span class="row">
      <span class="row muted" role="img" aria-label={role} title={role}>
        <Icon name={role} />
      </span>
      <ComponentLink topology={topology.id} component={id} />
      {id === topology.bottleneck?.component && <BottleneckBadge />}
      {lastError && (
        <span class="badge" data-tone="bad" title={gistOf(lastError.message)}>
          Error
        </span>
      )}
    </span>
  );
  return (
    <Card title="Components" tools={<SearchBox label="Filter the components" value={wanted} onChange={setWanted} />}>
      <Table<ComponentView>
        columns={[
          { title: "Component", kind: "wide", cell: nameCell },
          figure("Executors", ({ executorCount }) => executorCount),
          figure("Tasks", ({ taskCount }) => taskCount),
          ...pulseColumns<ComponentView>(({ role }) => role === "bolt"),
        ]}
        rows={topology.components.filter(({ id }) => holds(id, wanted))}
        keyOf={({ id }) => id}
        empty="No component matches."
      />
    </Card>
  );
}
