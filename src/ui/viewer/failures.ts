import type { Blame } from "../../engine/insight/findings.ts";
import type { FailuresFound } from "../../engine/insight/insight.ts";
import type { BlameView, CauseView, FailuresView } from "../views.ts";
import type { Names } from "./names.ts";
import { ROLE_TEXTS } from "./wording.ts";

export function failuresView(found: readonly FailuresFound[], names: Names, limit: number): Omit<FailuresView, "gaps"> {
  const blameView = (blame: Blame): BlameView => {
    const component = names.componentOf(blame.task);
    return { ...blame, component, sentence: `${component} (task ${blame.task}) ${ROLE_TEXTS[blame.role]}` };
  };
  const causes = new Map<string, CauseView>();
  for (const { spoutTask, isTimeout, blame, count } of found.flatMap(({ counts }) => counts)) {
    const spout = names.componentOf(spoutTask);
    const key = JSON.stringify([spout, blame?.task, blame?.role]);
    causes.set(key, {
      spout,
      isTimeout,
      blame: blame && blameView(blame),
      count: count + (causes.get(key)?.count ?? 0),
    });
  }
  const recent = found.flatMap((each) => each.recent.toReversed()).sort((a, b) => b.timeMs - a.timeMs);
  return {
    causes: [...causes.values()].sort((a, b) => b.count - a.count),
    recent: recent.slice(0, limit).map((failure) => ({
      ...failure,
      spout: names.componentOf(failure.spoutTask),
      blames: failure.blames.map(blameView),
    })),
  };
}
