import { useState } from "preact/hooks";
import type { TraceBrief } from "../../src/ui/views.ts";
import { duration, NONE, preciseTime } from "../core/format.ts";
import { useView } from "../core/poll.ts";
import { linkTo } from "../core/route.ts";
import { StateBadge } from "../parts/badge.tsx";
import { Card } from "../parts/card.tsx";
import { Meter } from "../parts/meter.tsx";
import { Loaded } from "../parts/notice.tsx";
import { holds, SearchBox } from "../parts/search-box.tsx";
import { Steady } from "../parts/steady.tsx";
import { type Column, figure, Table } from "../parts/table.tsx";

function columnsFor(topology: string, traces: readonly TraceBrief[]): Column<TraceBrief>[] {
  const longest = Math.max(...traces.map(({ durationMs = 0 }) => durationMs)) || 1;
  return [
    { title: "Trace", cell: ({ id }) => <a href={linkTo.trace(topology, id)}>{id.slice(0, 8)}</a> },
    { title: "Time", cell: ({ timeMs }) => <time class="muted">{preciseTime(timeMs)}</time> },
    { title: "Outcome", cell: ({ outcome }) => <StateBadge state={outcome} /> },
    { title: "Spout", cell: ({ spout }) => spout },
    { title: "Message id", cell: ({ messageId }) => <code class="message-id">{messageId ?? NONE}</code> },
    { title: "Values", kind: "data", cell: ({ values }) => values },
    {
      ...figure("Duration", ({ durationMs }) => durationMs),
      cell: ({ durationMs: ms }) =>
        ms === undefined ? NONE : <Meter share={ms / longest} label={duration(ms)} tone="plain" />,
    },
  ];
}

const NO_TRACE = (
  <>
    No tuple has been sampled yet. <code>shamal.trace.per.sec</code> sets how many are.
  </>
);

export function TracesPage({ topology }: { topology: string }) {
  const [wanted, setWanted] = useState("");
  const matches = ({ id, outcome, spout, messageId, values }: TraceBrief) =>
    holds([id, outcome, spout, messageId, values].join(" "), wanted);
  const filter = <SearchBox label="Filter the traces" value={wanted} onChange={setWanted} />;
  return (
    <Loaded polled={useView("traces", { topology })}>
      {(traces) => (
        <Card title="Traces" note="Sampled tuples, the newest first" tools={filter}>
          <Steady items={traces}>
            {(shown) => (
              <Table
                columns={columnsFor(topology, shown)}
                rows={shown.filter(matches)}
                keyOf={({ id }) => id}
                empty={shown.length > 0 ? "No trace matches." : NO_TRACE}
              />
            )}
          </Steady>
        </Card>
      )}
    </Loaded>
  );
}
