import type { LogviewerOverview } from "../core/api.ts";
import { useTitle } from "../core/dom.ts";
import { linkTo, type Route } from "../core/route.ts";
import { Card } from "../parts/card.tsx";
import { Heading } from "../parts/heading.tsx";
import { Table } from "../parts/table.tsx";
import { LogsPage } from "./logs/page.tsx";

export function LogviewerPage({ site, at }: { site: LogviewerOverview; at: Route }) {
  const { topology, query } = at;
  const name = site.topologies.find(({ id }) => id === topology)?.name ?? topology;
  useTitle(name, `Logs on ${site.host}`);
  return (
    <>
      <Heading title={name ?? "Logs"} facts={[`Of the workers on ${site.host}`]} />
      {topology === undefined ? (
        <Card title="Topologies">
          <Table
            columns={[
              { title: "Name", cell: (row) => <a href={linkTo.logs(row.id)}>{row.name}</a> },
              { title: "Id", kind: "data", cell: ({ id }) => id },
            ]}
            rows={site.topologies}
            keyOf={({ id }) => id}
            empty="No worker has left a log on this machine."
          />
        </Card>
      ) : (
        <LogsPage key={topology} topology={topology} query={query} />
      )}
    </>
  );
}
