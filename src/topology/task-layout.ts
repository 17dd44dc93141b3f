import { configOf, settingsOf } from "./settings.ts";
import type { ComponentSpec, TopologySpec } from "./spec.ts";

const ACKER = "__acker";

/** Each component's task ids, in ascending order. */
export type TaskLayout = ReadonlyMap<string, readonly number[]>;

/** Numbers tasks as Storm does: from 1, by component id, with ids set aside for its ackers. */
export function layOutTasks(spec: TopologySpec): TaskLayout {
  const settings = settingsOf(configOf(spec));
  const counts = new Map(spec.components.map((component) => [component.id, taskCount(spec, component)]));
  counts.set(ACKER, settings["topology.acker.executors"] ?? settings["topology.workers"]);
  let nextId = 1;
  const ids = [...counts.keys()].sort();
  return new Map(ids.map((id) => [id, Array.from({ length: counts.get(id) ?? 0 }, () => nextId++)]));
}

export function taskCount(spec: TopologySpec, component: ComponentSpec): number {
  const settings = settingsOf(configOf(spec, component));
  const wanted = settings["topology.tasks"] ?? component.parallelism;
  return Math.min(wanted, settings["topology.max.task.parallelism"] ?? wanted);
}
