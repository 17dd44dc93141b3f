import type { Blueprint } from "../blueprint.ts";
import { describe, nameOf } from "../describe.ts";
import { configOf, settingsOf } from "../settings.ts";
import { taskCount } from "../task-layout.ts";
import { validSettings } from "./config.ts";
import { type Findings, isCount, isName } from "./finding.ts";

/** Every task costs memory before the first tuple, and every child is told of them all in its handshake. */
const MAX_TASKS = 10_000;

/** What can be wrong with the topology as a whole. */
export function* checkWhole({ spec }: Blueprint): Findings {
  if (!isName(spec.name)) {
    const message = `the topology's name is ${describe(spec.name)}. It must be text that is not empty.`;
    yield { path: ["name"], message };
  }
  if (!spec.components.some(({ role }) => role === "spout")) {
    yield { path: [], message: "the topology has no spout, so nothing would flow. Add one." };
  }
}

export function* checkTaskCount({ spec: written }: Blueprint): Findings {
  const spec = { ...written, config: validSettings(written.config) };
  const settings = settingsOf(spec.config);
  const ackerKey = settings["topology.acker.executors"] === null ? "topology.workers" : "topology.acker.executors";
  const shares = [
    { tasks: settings[ackerKey] ?? 0, owner: `the ackers ("${ackerKey}")`, path: ["config", ackerKey] },
    ...spec.components.map((component, index) => {
      const parallelism = isCount(component.parallelism) ? component.parallelism : 1;
      const tasks = taskCount(spec, { ...component, parallelism, config: validSettings(component.config) });
      const part = tasks === parallelism ? ["parallelism"] : ["config", "topology.tasks"];
      return { tasks, owner: nameOf(component), path: ["components", index, ...part] };
    }),
  ];
  const total = shares.reduce((sum, { tasks }) => sum + tasks, 0);
  if (total <= MAX_TASKS) return;
  const { tasks, owner, path } = shares.reduce((most, share) => (share.tasks > most.tasks ? share : most));
  yield { path, message: `the topology has ${total} tasks, ${tasks} of them for ${owner}. The limit is ${MAX_TASKS}.` };
}

export function* warnOfIdleBolts({ spec }: Blueprint): Findings {
  for (const [index, component] of spec.components.entries()) {
    if (component.role === "spout" || component.inputs.length > 0) continue;
    if (configOf(spec, component)["topology.tick.tuple.freq.secs"]) continue;
    const message = `${nameOf(component)} has no input and no ticks, so it will never get a tuple.`;
    yield { path: ["components", index], message };
  }
}
