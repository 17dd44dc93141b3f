import type { StepView, TraceView } from "../../src/ui/views.ts";
import { duration, NONE } from "../core/format.ts";
import { StateBadge } from "../parts/badge.tsx";
import { Card } from "../parts/card.tsx";
import { ComponentLink } from "../parts/component-link.tsx";
import { roundUp } from "./scale.ts";

const MOST_INDENTS = 10;

/** Clocks of two machines may disagree, so an end may come before its start. */
const between = (fromMs: number | undefined, toMs: number | undefined) =>
  fromMs === undefined || toMs === undefined ? undefined : Math.max(toMs - fromMs, 0);

function Bar(props: { kind: string; fromMs: number; toMs: number | undefined; spanMs: number }) {
  const { kind, fromMs, toMs, spanMs } = props;
  const shareOf = (ms: number) => `${(100 * Math.max(ms, 0)) / spanMs}%`;
  const style = { left: shareOf(fromMs), width: shareOf((toMs ?? spanMs) - fromMs) };
  return <span class="bar" data-kind={kind} data-open={toMs === undefined} style={style} />;
}

function Step({ topology, step, spanMs }: { topology: string; step: StepView; spanMs: number }) {
  const { depth, emittedMs, takenMs, settledMs, outcome } = step;
  const isRoot = depth === 0;
  const work = outcome === "failed" || outcome === "held" ? outcome : "work";
  // Nothing will ever settle an untracked tuple, so its bar is not left open.
  const endMs = outcome === "untracked" ? (settledMs ?? takenMs ?? emittedMs) : settledMs;
  return (
    <tr>
      <th scope="row">
        <div class="step" data-root={isRoot} style={{ "--depth": String(Math.min(depth, MOST_INDENTS)) }}>
          <div>
            <ComponentLink topology={topology} component={step.component} task={step.task} />
            <span class="muted">
              {" "}
              · {step.worker}
              {step.stream !== "default" && ` · ${step.stream}`}
            </span>
          </div>
          <code class="muted">{step.values}</code>
        </div>
      </th>
      <td>
        <StateBadge state={outcome} />
      </td>
      <td class="number">{isRoot ? NONE : duration(between(emittedMs, takenMs))}</td>
      <td class="number">{isRoot ? NONE : duration(between(takenMs, settledMs))}</td>
      <td class="wide">
        <div class="lane">
          <Bar
            kind={isRoot ? "tree" : "wait"}
            fromMs={emittedMs}
            toMs={isRoot ? endMs : (takenMs ?? endMs)}
            spanMs={spanMs}
          />
          {!isRoot && takenMs !== undefined && <Bar kind={work} fromMs={takenMs} toMs={endMs} spanMs={spanMs} />}
        </div>
      </td>
    </tr>
  );
}

const LEGEND = { tree: "The whole tree", wait: "Waiting in a queue", work: "Work", held: "Held", failed: "Failed" };

export function Waterfall({ topology, trace: { steps } }: { topology: string; trace: TraceView }) {
  const spanMs = roundUp(Math.max(...steps.map((step) => step.settledMs ?? step.takenMs ?? step.emittedMs)));
  const legend = Object.entries(LEGEND).map(([kind, label]) => (
    <span key={kind} class="row muted">
      <span class="bar swatch" data-kind={kind} />
      {label}
    </span>
  ));
  return (
    <Card title="Steps" tools={<div class="keys">{legend}</div>}>
      <div class="table waterfall">
        <table>
          <thead>
            <tr>
              <th scope="col">Step</th>
              <th scope="col">Outcome</th>
              <th scope="col" class="number">
                Wait
              </th>
              <th scope="col" class="number">
                Work
              </th>
              <th scope="col" aria-label="Time since the emit">
                <div class="axis">
                  {[0, 0.5, 1].map((share) => (
                    <span key={share}>{duration(share * spanMs)}</span>
                  ))}
                </div>
              </th>
            </tr>
          </thead>
          <tbody>
            {steps.map((step) => (
              <Step key={step.id} topology={topology} step={step} spanMs={spanMs} />
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}
