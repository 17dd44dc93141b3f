import { useState } from "preact/hooks";
import type { Action, TopologyView } from "../../../src/ui/views.ts";
import { act } from "../../core/api.ts";
import { Confirmation } from "../../parts/confirmation.tsx";
import { Icon, type IconName } from "../../parts/icon.tsx";
import { ActionFields, actionFrom } from "./action-fields.tsx";

type Name = Action["action"];

const ACTIONS: Readonly<Record<Name, { verb: string; icon: IconName; effect: string }>> = {
  activate: { verb: "Activate", icon: "play", effect: "Its spouts will emit again." },
  deactivate: {
    verb: "Deactivate",
    icon: "pause",
    effect: "Its spouts will stop emitting. Tuples on their way will finish, and you can activate it again.",
  },
  rebalance: {
    verb: "Rebalance",
    icon: "rebalance",
    effect:
      "Its spouts will pause while tuples on their way finish. Then its tasks will start again in their new places.",
  },
  kill: {
    verb: "Kill",
    icon: "stop",
    effect:
      "Its spouts will stop, tuples on their way will get time to finish, and it will end. This cannot be undone.",
  },
};

interface Props {
  readonly topology: TopologyView;
  /** A local run's actions take no settings. */
  readonly isLocal: boolean;
  readonly onDone: () => void;
}

export function Actions({ topology, isLocal, onDone }: Props) {
  const [asked, setAsked] = useState<Name>();
  // Activate and Deactivate are one button, which so keeps the focus as it changes.
  const toggle = topology.status === "ACTIVE" ? "deactivate" : "activate";
  const offered = ([toggle, "rebalance", "kill"] as const).filter((name) => topology.actions.includes(name));
  return (
    <>
      {offered.map((name) => (
        <button
          key={name === toggle ? "toggle" : name}
          type="button"
          class={name === "kill" ? "bad" : undefined}
          onClick={() => setAsked(name)}
        >
          <Icon name={ACTIONS[name].icon} />
          {ACTIONS[name].verb}
        </button>
      ))}
      {asked && (
        <Confirmation
          question={`${ACTIONS[asked].verb} ${topology.name}?`}
          verb={ACTIONS[asked].verb}
          isDestructive={asked === "kill"}
          confirm={(form) => act(topology.id, actionFrom(asked, form)).then(onDone)}
          onClose={() => setAsked(undefined)}
        >
          <p class="muted">{ACTIONS[asked].effect}</p>
          {!isLocal && <ActionFields action={asked} topology={topology} />}
        </Confirmation>
      )}
    </>
  );
}
