import type { TopologyView } from "../../../src/ui/views.ts";
import { useTitle } from "../../core/dom.ts";
import { brief, capitalised, plural, uptime } from "../../core/format.ts";
import { useView } from "../../core/poll.ts";
import { linkTo, type Route, taskIn } from "../../core/route.ts";
import { sumOf } from "../../core/sum.ts";
import { StateBadge } from "../../parts/badge.tsx";
import { Heading } from "../../parts/heading.tsx";
import { Loaded } from "../../parts/notice.tsx";
import { ComponentPage } from "../component/page.tsx";
import { FailuresPage } from "../failures.tsx";
import { LogsPage } from "../logs/page.tsx";
import { TracePage } from "../trace.tsx";
import { TracesPage } from "../traces.tsx";
import { Actions } from "./actions.tsx";
import { SummaryPage } from "./summary.tsx";

const TABS = { topology: "Overview", failures: "Failures", traces: "Traces", logs: "Logs" } as const;
type Tab = keyof typeof TABS;
const TAB_ORDER = Object.keys(TABS) as Tab[];

function Tabs({ topology, current }: { topology: TopologyView; current: Tab }) {
  const failed = sumOf(topology.causes, ({ count }) => count);
  return (
    <nav class="tabs" aria-label="Topology">
      {TAB_ORDER.map((tab) => (
        <a key={tab} href={linkTo[tab](topology.id)} aria-current={tab === current ? "page" : undefined}>
          {TABS[tab]}
          {tab === "failures" && failed > 0 && (
            <span class="badge" data-tone="bad">
              {brief(failed)}
            </span>
          )}
        </a>
      ))}
    </nav>
  );
}

function Section({ topology, at: { section, item, query } }: { topology: TopologyView; at: Route }) {
  const { id, components } = topology;
  if (section === "failures") return <FailuresPage topology={id} />;
  if (section === "logs") return <LogsPage topology={id} query={query} components={components.map((one) => one.id)} />;
  if (section === "traces") {
    return item === undefined ? <TracesPage topology={id} /> : <TracePage key={item} topology={id} trace={item} />;
  }
  if (section === "component" && item !== undefined) {
    return <ComponentPage key={item} topology={topology} component={item} task={taskIn(query)} />;
  }
  return <SummaryPage topology={topology} />;
}

/** What every page of one topology has around it. */
export function TopologyFrame({ reference, at, isLocal }: { reference: string; at: Route; isLocal: boolean }) {
  const polled = useView("topology", { topology: reference });
  const tab = TAB_ORDER.find((name) => name === at.section) ?? "topology";
  useTitle(at.item ?? (at.section && TABS[tab]), polled.data?.name);

  if (polled.error?.status === 404) {
    return (
      <div class="card form gone">
        <h1>{polled.data?.name ?? reference} is not running</h1>
        <p class="muted">{polled.data ? "It has been killed or replaced." : capitalised(polled.error.message)}</p>
        <a href={linkTo.overview}>See what is running</a>
      </div>
    );
  }
  return (
    <Loaded polled={polled}>
      {(topology) => (
        <>
          <Heading
            title={topology.name}
            badges={<StateBadge state={topology.status} />}
            facts={[
              `Up ${uptime(topology.uptimeSecs)}`,
              plural(topology.workerCount, "worker"),
              plural(topology.executorCount, "executor"),
              plural(topology.taskCount, "task"),
              topology.owner && `Owned by ${topology.owner}`,
            ]}
          >
            <Actions topology={topology} isLocal={isLocal} onDone={polled.refresh} />
          </Heading>
          <Tabs topology={topology} current={tab} />
          <Section topology={topology} at={at} />
        </>
      )}
    </Loaded>
  );
}
