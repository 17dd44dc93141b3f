import type { CauseView, ComponentView } from "../../src/ui/views.ts";
import type { Point } from "../charts/scale.ts";
import { brief, duration, plural, rate } from "../core/format.ts";
import { linkTo } from "../core/route.ts";
import { sumOf } from "../core/sum.ts";
import { BottleneckBadge } from "../parts/badge.tsx";
import { Icon } from "../parts/icon.tsx";
import { Meter } from "../parts/meter.tsx";
import { NODE } from "./layout.ts";

interface Props {
  readonly topology: string;
  readonly component: ComponentView;
  readonly centre: Point;
  readonly isBottleneck: boolean;
  /** Those that are laid to it. */
  readonly causes: readonly CauseView[];
  /** While the user looks for a component. */
  readonly match: "current" | "yes" | "no" | undefined;
  readonly onPoint: (id: string | undefined) => void;
}

export function Node({ topology, component, centre, isBottleneck, causes, match, onPoint }: Props) {
  const { id, role, now, taskCount } = component;
  const blamed = sumOf(causes, ({ count }) => count);
  const fate = causes.every(({ isTimeout }) => isTimeout) ? "timed out here" : "failed here";
  const [left, top] = [centre.x - NODE.width / 2, centre.y - NODE.height / 2];
  return (
    <a
      class="node"
      href={linkTo.component(topology, id)}
      title={`${id}: a ${role} with ${plural(taskCount, "task")}`}
      draggable={false}
      // A hundred stops of the Tab key would bury what follows. Find reaches each component, as does the table.
      tabIndex={match === "current" ? 0 : -1}
      data-bottleneck={isBottleneck}
      data-blamed={blamed > 0}
      data-match={match}
      style={{ left: `${left}px`, top: `${top}px`, width: `${NODE.width}px`, height: `${NODE.height}px` }}
      onPointerEnter={() => onPoint(id)}
      onPointerLeave={() => onPoint(undefined)}
    >
      <span class="flags">
        {isBottleneck && <BottleneckBadge />}
        {blamed > 0 && (
          <span class="badge solid" data-tone="bad">
            <Icon name="alert" />
            {brief(blamed)} {!isBottleneck && <span class="fate">{fate}</span>}
          </span>
        )}
      </span>
      <span class="name">
        <Icon name={role} />
        <strong class="clip">{id}</strong>
        <span class="muted">×{taskCount}</span>
      </span>
      <span class="detail">
        <span>{rate(role === "spout" ? now.emittedRate : now.executedRate)}</span>
        <span>{duration(now.latencyMs)}</span>
      </span>
      <span class="detail">{role === "bolt" ? <Meter share={now.capacity} /> : `${brief(now.backlog)} pending`}</span>
    </a>
  );
}
