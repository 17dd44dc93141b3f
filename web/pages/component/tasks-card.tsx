import type { ComponentDetail, TaskView } from "../../../src/ui/views.ts";
import { linkTo } from "../../core/route.ts";
import { StateBadge } from "../../parts/badge.tsx";
import { Card } from "../../parts/card.tsx";
import { processColumns, pulseColumns } from "../../parts/pulse-columns.tsx";
import { type Column, Table } from "../../parts/table.tsx";

interface Props {
  readonly topology: string;
  readonly component: ComponentDetail;
  readonly chosen: number | undefined;
}

export function TasksCard({ topology, component: { id, role, command, tasks }, chosen }: Props) {
  const columns: Column<TaskView>[] = [
    { title: "Task", cell: ({ task }) => <a href={linkTo.component(topology, id, task)}>Task {task}</a> },
    { title: "Worker", cell: ({ worker }) => worker },
    { title: "State", kind: "wide", cell: ({ state }) => <StateBadge state={state} /> },
    ...pulseColumns<TaskView>(() => role === "bolt"),
    ...(command ? processColumns<TaskView>(({ children }) => children) : []),
  ];
  return (
    <Card title="Tasks" note={command && "PID, CPU and memory are those of the task's child"}>
      <Table
        columns={columns}
        rows={tasks}
        keyOf={({ task }) => task}
        isMarked={({ task }) => task === chosen}
        empty="It has no task."
      />
    </Card>
  );
}
