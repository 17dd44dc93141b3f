import { useState } from "preact/hooks";
import type { BlameView, CauseView, FailureView } from "../../src/ui/views.ts";
import { count, duration, time } from "../core/format.ts";
import { useView } from "../core/poll.ts";
import { linkTo } from "../core/route.ts";
import { sumOf } from "../core/sum.ts";
import { StateBadge } from "../parts/badge.tsx";
import { Card } from "../parts/card.tsx";
import { ComponentLink } from "../parts/component-link.tsx";
import { gistOf } from "../parts/errors-card.tsx";
import { Meter } from "../parts/meter.tsx";
import { Loaded, Notice } from "../parts/notice.tsx";
import { SearchBox } from "../parts/search-box.tsx";
import { Steady } from "../parts/steady.tsx";
import { type Column, Table } from "../parts/table.tsx";

export const NO_BLAME = "No task is known to have had it";
const EMPTY = "The workers know of no tuple that failed or timed out.";

const OUTCOME: Column<{ isTimeout: boolean }> = {
  title: "Outcome",
  cell: ({ isTimeout }) => <StateBadge state={isTimeout ? "timed out" : "failed"} />,
};

function Blame({ topology, blame }: { topology: string; blame: BlameView | undefined }) {
  if (!blame) return <span class="muted">{NO_BLAME}</span>;
  const { component, task, sentence, tuple, error } = blame;
  return (
    <div class="blame">
      <a href={linkTo.component(topology, component, task)}>{sentence}</a>
      {tuple !== undefined && <code class="muted">{tuple}</code>}
      {error !== undefined && (
        <details>
          <summary>
            <code class="bad">{gistOf(error)}</code>
          </summary>
          <pre>{error}</pre>
        </details>
      )}
    </div>
  );
}

function causeColumns(topology: string, causes: readonly CauseView[]): Column<CauseView>[] {
  const total = sumOf(causes, (cause) => cause.count);
  return [
    { title: "Tuples", kind: "number", cell: (cause) => <strong>{count(cause.count)}</strong> },
    { title: "Share", cell: (cause) => <Meter share={cause.count / total} tone="bad" /> },
    OUTCOME,
    { title: "Spout", cell: ({ spout }) => <ComponentLink topology={topology} component={spout} /> },
    { title: "Cause", kind: "wide", cell: ({ blame }) => <Blame topology={topology} blame={blame} /> },
  ];
}

function failureColumns(topology: string): Column<FailureView>[] {
  const blamesOf = ({ blames }: FailureView) =>
    (blames.length > 0 ? blames : [undefined]).map((blame, place) => (
      <Blame key={place} topology={topology} blame={blame} />
    ));
  return [
    { title: "Time", cell: ({ timeMs }) => <time class="muted">{time(timeMs)}</time> },
    OUTCOME,
    { title: "After", kind: "number", cell: ({ ageMs }) => duration(ageMs) },
    { title: "Spout", cell: (row) => <ComponentLink topology={topology} component={row.spout} task={row.spoutTask} /> },
    { title: "Message id", cell: ({ messageId }) => <code class="message-id">{messageId}</code> },
    { title: "Cause", kind: "wide", cell: blamesOf },
    { title: "Trace", cell: ({ trace }) => trace && <a href={linkTo.trace(topology, trace)}>{trace.slice(0, 8)}</a> },
  ];
}

export function FailuresPage({ topology }: { topology: string }) {
  const [wanted, setWanted] = useState("");
  const search = <SearchBox label="Find a message id" value={wanted} onChange={setWanted} />;
  const listOf = (failures: readonly FailureView[]) => (
    <Table
      columns={failureColumns(topology)}
      rows={failures}
      keyOf={({ spoutTask, messageId, timeMs }) => `${spoutTask} ${timeMs} ${messageId}`}
      empty={wanted === "" ? EMPTY : "No recent failure has exactly that message id."}
    />
  );
  return (
    <Loaded polled={useView("failures", { topology, messageId: wanted })}>
      {({ causes, recent, gaps }) => (
        <>
          {gaps.map((gap) => (
            <Notice key={gap}>{gap}</Notice>
          ))}
          <Card title="Causes" note="Every failed tuple counts, sampled or not">
            <Table
              columns={causeColumns(topology, causes)}
              rows={causes}
              keyOf={({ spout, isTimeout, blame }) => JSON.stringify([spout, isTimeout, blame?.task, blame?.role])}
              empty={EMPTY}
            />
          </Card>
          <Card title="Recent failures" note="The newest first" tools={search}>
            {wanted === "" ? <Steady items={recent}>{listOf}</Steady> : listOf(recent)}
          </Card>
        </>
      )}
    </Loaded>
  );
}
