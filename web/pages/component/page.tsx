import type { TopologyView } from "../../../src/ui/views.ts";
import { PulseCharts } from "../../charts/pulse-charts.tsx";
import { plural } from "../../core/format.ts";
import { useView } from "../../core/poll.ts";
import { linkTo, replaceRoute } from "../../core/route.ts";
import { ConfigCard } from "../../parts/config-card.tsx";
import { ErrorsCard } from "../../parts/errors-card.tsx";
import { Heading } from "../../parts/heading.tsx";
import { Icon } from "../../parts/icon.tsx";
import { Loaded } from "../../parts/notice.tsx";
import { PulseStats } from "../../parts/pulse-stats.tsx";
import { Select } from "../../parts/select.tsx";
import { PaceVerdict } from "../topology/verdicts.tsx";
import { MetricsCard } from "./metrics-card.tsx";
import { TapCard } from "./tap-card.tsx";
import { TasksCard } from "./tasks-card.tsx";

interface Props {
  readonly topology: TopologyView;
  readonly component: string;
  readonly task: number | undefined;
}

export function ComponentPage({ topology, component, task }: Props) {
  const polled = useView("component", { topology: topology.id, component, task });
  const choose = (text: string) => replaceRoute(linkTo.component(topology.id, component, Number(text) || undefined));
  return (
    <Loaded polled={polled}>
      {(detail) => {
        const { role, command, tasks, errors } = detail;
        const chosen = tasks.find((one) => one.task === task);
        const { now, totals } = chosen ?? detail;
        return (
          <>
            <Heading
              title={component}
              isMinor
              badges={
                <span class="badge">
                  <Icon name={role} />
                  {role === "spout" ? "Spout" : "Bolt"}
                </span>
              }
              facts={[
                command ? <code key="command">{command.join(" ")}</code> : "Runs in the worker",
                plural(detail.executorCount, "executor"),
                plural(detail.taskCount, "task"),
              ]}
            >
              <Select
                label="Task"
                value={String(task ?? "")}
                options={[["", "All tasks"], ...tasks.map((one) => [String(one.task), `Task ${one.task}`] as const)]}
                onChange={choose}
              />
              <a class="button" href={linkTo.logs(topology.id, { component, task })}>
                <Icon name="logs" />
                Its logs
              </a>
            </Heading>
            {topology.bottleneck?.component === component && <PaceVerdict topology={topology} />}
            <PulseStats kind={role} now={now} totals={[totals]} />
            <PulseCharts kind={role} history={detail.history} />
            <TasksCard topology={topology.id} component={detail} chosen={task} />
            <MetricsCard tasks={chosen ? [chosen] : tasks} />
            <ErrorsCard topology={topology.id} errors={errors.filter((error) => !chosen || error.task === task)} />
            <TapCard topology={topology} component={detail} />
            <ConfigCard config={detail.config} />
          </>
        );
      }}
    </Loaded>
  );
}
