import type { UserMetric } from "../../../src/engine/insight/figures.ts";
import { countOf, meanOf } from "../../../src/engine/insight/histogram.ts";
import type { TaskView } from "../../../src/ui/views.ts";
import { count, exact, plural } from "../../core/format.ts";
import { Card } from "../../parts/card.tsx";
import { type Column, Table } from "../../parts/table.tsx";

type Row = UserMetric & { readonly task: number };

function Histogram({ metric: { bounds, value } }: { metric: Extract<UserMetric, { kind: "histogram" }> }) {
  const most = Math.max(1, ...value.counts);
  const rangeOf = (bucket: number) => (bucket < bounds.length ? `up to ${bounds[bucket]}` : `over ${bounds.at(-1)}`);
  const mean = meanOf(value);
  // The bounds span many powers of ten, of which the values take a few.
  const [first, last] = [value.counts.findIndex(Boolean), value.counts.findLastIndex(Boolean)];
  const buckets = [...value.counts.entries()].slice(Math.max(first - 2, 0), last + 3);
  return (
    <span class="row">
      <span class="histogram">
        {buckets.map(([bucket, amount]) => (
          <span
            key={bucket}
            title={`${rangeOf(bucket)}: ${count(amount)}`}
            style={{ height: `${(100 * amount) / most}%` }}
          />
        ))}
      </span>
      {plural(countOf(value), "value")}, mean {exact(mean && Number(mean.toPrecision(4)))}
    </span>
  );
}

const COLUMNS: Column<Row>[] = [
  { title: "Name", cell: ({ name }) => <code>{name}</code> },
  { title: "Kind", cell: ({ kind }) => kind },
  { title: "Task", cell: ({ task }) => task },
  {
    title: "Value",
    kind: "wide",
    cell: (row) => (row.kind === "histogram" ? <Histogram metric={row} /> : exact(row.value)),
  },
];

export function MetricsCard({ tasks }: { tasks: readonly TaskView[] }) {
  const rows = tasks
    .flatMap(({ task, metrics }) => metrics.map((metric) => ({ ...metric, task })))
    .sort((a, b) => a.name.localeCompare(b.name));
  if (rows.length === 0) return null;
  return (
    <Card title="Metrics" note="The component's own">
      <Table columns={COLUMNS} rows={rows} keyOf={({ task, name }) => `${task} ${name}`} empty="" />
    </Card>
  );
}
