import type { TopologyView } from "../../../src/ui/views.ts";
import { count, plural, sentence } from "../../core/format.ts";
import { linkTo } from "../../core/route.ts";
import { sumOf } from "../../core/sum.ts";
import { ComponentLink } from "../../parts/component-link.tsx";
import { Verdict } from "../../parts/verdict.tsx";
import { NO_BLAME } from "../failures.tsx";

const CAUSES_SHOWN = 3;

export function PaceVerdict({ topology }: { topology: TopologyView }) {
  const { id, bottleneck, status, workers, history } = topology;
  if (bottleneck) {
    const headline = (
      <>
        <ComponentLink topology={id} component={bottleneck.component} /> is the bottleneck
      </>
    );
    return (
      <Verdict topic="Pace" tone="warn" icon="bottleneck" headline={headline}>
        <p>{sentence(bottleneck.reason)}</p>
      </Verdict>
    );
  }
  const silent = workers.filter(({ trouble }) => trouble !== undefined);
  if (silent.length > 0 && status !== "ENDED") {
    return (
      <Verdict topic="Pace" tone="warn" icon="alert" headline={`No answer from ${plural(silent.length, "worker")}`}>
        <p>{sentence(`${silent[0]?.name}: ${silent[0]?.trouble}`)}</p>
      </Verdict>
    );
  }
  if (status === "ACTIVE" && history.length === 0) {
    return (
      <Verdict topic="Pace" tone="plain" icon="play" headline="Measuring">
        <p>The first figures take a few seconds.</p>
      </Verdict>
    );
  }
  return status === "ACTIVE" ? (
    <Verdict topic="Pace" tone="good" icon="check" headline="No bottleneck">
      <p>Every bolt keeps up with the spouts.</p>
    </Verdict>
  ) : (
    <Verdict topic="Pace" tone="plain" icon="pause" headline="The spouts are not emitting">
      <p>{status === "ENDED" ? "The run is over." : `The topology is ${status.toLowerCase()}.`}</p>
    </Verdict>
  );
}

export function FailureVerdict({ topology: { id, causes, components, workers } }: { topology: TopologyView }) {
  const hasFailed = components.some(({ role, totals }) => role === "spout" && totals.failed > 0);
  if (causes.length === 0 && (hasFailed || workers.some(({ trouble }) => trouble !== undefined))) {
    return (
      <Verdict topic="Failures" tone="plain" icon="alert" headline="No known cause of failure">
        <p>A spout's failures are known to its worker alone, and are forgotten when that restarts.</p>
      </Verdict>
    );
  }
  if (causes.length === 0) {
    return (
      <Verdict topic="Failures" tone="good" icon="check" headline="No failures">
        <p>No tuple has failed or timed out.</p>
      </Verdict>
    );
  }
  const timedOut = sumOf(causes, (cause) => (cause.isTimeout ? cause.count : 0));
  const failed = sumOf(causes, (cause) => cause.count) - timedOut;
  const parts = [failed && `${plural(failed, "tuple")} failed`, timedOut && `${plural(timedOut, "tuple")} timed out`];
  const headline = <a href={linkTo.failures(id)}>{parts.filter(Boolean).join(", ")}</a>;
  return (
    <Verdict topic="Failures" tone="bad" icon="alert" headline={headline}>
      {causes.slice(0, CAUSES_SHOWN).map((cause, place) => (
        <p key={place}>
          <strong>
            {count(cause.count)} {cause.isTimeout ? "timed out" : "failed"}:
          </strong>{" "}
          {sentence(cause.blame?.sentence ?? NO_BLAME)}
        </p>
      ))}
      {causes.length > CAUSES_SHOWN && <p>And {plural(causes.length - CAUSES_SHOWN, "more cause")}.</p>}
    </Verdict>
  );
}
