import { Waterfall } from "../charts/waterfall.tsx";
import { duration, plural, preciseTime } from "../core/format.ts";
import { useView } from "../core/poll.ts";
import { StateBadge } from "../parts/badge.tsx";
import { Heading } from "../parts/heading.tsx";
import { Loaded, Notice } from "../parts/notice.tsx";

export function TracePage({ topology, trace }: { topology: string; trace: string }) {
  const polled = useView("trace", { topology, trace });
  // Newer traces soon push this one out of the workers' memory, which is no reason to trouble its reader.
  const isForgotten = polled.data !== undefined && polled.error?.status === 404;
  return (
    <Loaded polled={isForgotten ? { ...polled, error: undefined } : polled}>
      {(view) => (
        <>
          <Heading
            title={`Trace ${view.id.slice(0, 8)}`}
            isMinor
            badges={<StateBadge state={view.outcome} />}
            facts={[
              `Emitted by ${view.spout} at ${preciseTime(view.timeMs)}`,
              view.messageId !== undefined && `Message id ${view.messageId}`,
              view.durationMs !== undefined && `${duration(view.durationMs)} to its verdict`,
              plural(view.steps.length, "step"),
              <code key="id">{view.id}</code>,
            ]}
          />
          {view.gaps.map((gap) => (
            <Notice key={gap}>{gap}</Notice>
          ))}
          <Waterfall topology={topology} trace={view} />
        </>
      )}
    </Loaded>
  );
}
