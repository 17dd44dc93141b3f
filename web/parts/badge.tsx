import type { StepView, TaskView, TopologyBrief } from "../../src/ui/views.ts";
import { capitalised } from "../core/format.ts";
import { Icon } from "./icon.tsx";

export type Tone = "good" | "warn" | "bad" | "plain";

type State = TopologyBrief["status"] | TaskView["state"] | StepView["outcome"] | "leader" | "standby";

const TONES: Partial<Record<State, Tone>> = {
  ACTIVE: "good",
  running: "good",
  acked: "good",
  leader: "good",
  INACTIVE: "warn",
  REBALANCING: "warn",
  unknown: "warn",
  held: "warn",
  queued: "warn",
  "timed out": "warn",
  KILLED: "bad",
  failed: "bad",
};

export function StateBadge({ state }: { state: State }) {
  return (
    <span class="badge state" data-tone={TONES[state] ?? "plain"}>
      {capitalised(state.toLowerCase())}
    </span>
  );
}

export function BottleneckBadge() {
  return (
    <span class="badge solid" data-tone="warn">
      <Icon name="bottleneck" />
      Bottleneck
    </span>
  );
}
