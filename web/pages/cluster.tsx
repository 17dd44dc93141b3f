import type { ConfigView, Overview } from "../../src/ui/views.ts";
import { useTitle } from "../core/dom.ts";
import { address, count, plural, uptime } from "../core/format.ts";
import { linkTo } from "../core/route.ts";
import { sumOf } from "../core/sum.ts";
import { StateBadge } from "../parts/badge.tsx";
import { Card } from "../parts/card.tsx";
import { ConfigCard } from "../parts/config-card.tsx";
import { Heading } from "../parts/heading.tsx";
import { Meter } from "../parts/meter.tsx";
import { type Stat, Stats } from "../parts/stats.tsx";
import { type Column, figure, Table } from "../parts/table.tsx";

const UPTIME = figure<{ uptimeSecs: number }>("Uptime", ({ uptimeSecs }) => uptimeSecs, uptime);

const TOPOLOGIES: Column<Overview["topologies"][number]>[] = [
  { title: "Name", cell: ({ id, name }) => <a href={linkTo.topology(id)}>{name}</a> },
  { title: "Status", cell: ({ status }) => <StateBadge state={status} /> },
  { title: "Owner", cell: ({ owner }) => owner },
  { title: "Id", kind: "data", cell: ({ id }) => id },
  figure("Workers", ({ workerCount }) => workerCount),
  figure("Executors", ({ executorCount }) => executorCount),
  figure("Tasks", ({ taskCount }) => taskCount),
  UPTIME,
];

const SUPERVISORS: Column<Overview["supervisors"][number]>[] = [
  { title: "Host", cell: ({ host }) => host },
  { title: "Id", kind: "data", cell: ({ id }) => id },
  {
    title: "Slots in use",
    kind: "number",
    cell: ({ slots, usedSlots }) => <Meter share={usedSlots / (slots || 1)} label={`${usedSlots} of ${slots}`} />,
  },
  UPTIME,
];

const NIMBUSES: Column<Overview["nimbuses"][number]>[] = [
  { title: "Address", cell: address },
  { title: "Role", kind: "wide", cell: ({ isLeader }) => <StateBadge state={isLeader ? "leader" : "standby"} /> },
  { title: "Version", cell: ({ version }) => version },
  UPTIME,
];

function statsOf({ topologies, supervisors }: Overview): Stat[] {
  const slots = sumOf(supervisors, (supervisor) => supervisor.slots);
  const used = sumOf(supervisors, ({ usedSlots }) => usedSlots);
  const active = topologies.filter(({ status }) => status === "ACTIVE");
  const hosts = new Set(supervisors.map(({ host }) => host));
  const tasks = sumOf(topologies, ({ taskCount }) => taskCount);
  const executors = sumOf(topologies, ({ executorCount }) => executorCount);
  return [
    { label: "Topologies", value: count(topologies.length), note: `${active.length} active` },
    { label: "Supervisors", value: count(supervisors.length), note: `on ${plural(hosts.size, "host")}` },
    { label: "Slots in use", value: `${count(used)} of ${count(slots)}`, note: `${count(slots - used)} free` },
    { label: "Tasks", value: count(tasks), note: `in ${plural(executors, "executor")}` },
  ];
}

export function ClusterPage({ cluster }: { cluster: Overview & { config: ConfigView } }) {
  useTitle("Cluster");
  const { topologies, supervisors, nimbuses, config } = cluster;
  const leader = nimbuses.find(({ isLeader }) => isLeader);
  const howToSubmit = (
    <>
      Nothing runs yet. Start a topology with <code>shamal submit FILE</code>.
    </>
  );
  return (
    <>
      <Heading title="Cluster" facts={[leader ? `Led by ${address(leader)}` : "No Nimbus leads"]} />
      <Stats stats={statsOf(cluster)} />
      <Card title="Topologies">
        <Table columns={TOPOLOGIES} rows={topologies} keyOf={({ id }) => id} empty={howToSubmit} />
      </Card>
      <Card title="Supervisors">
        <Table columns={SUPERVISORS} rows={supervisors} keyOf={({ id }) => id} empty="No supervisor has joined." />
      </Card>
      <Card title="Nimbus">
        <Table
          columns={NIMBUSES}
          rows={nimbuses}
          keyOf={({ host, port }) => `${host}:${port}`}
          empty="None is known."
        />
      </Card>
      <ConfigCard config={config} />
    </>
  );
}
