import { nameOf } from "../describe.ts";
import { configOf, settingsOf } from "../settings.ts";
import type { TopologySpec } from "../spec.ts";
import { taskCount } from "../task-layout.ts";
import type { Findings } from "./finding.ts";

/** The config key by which a built-in says what it reads of its own machine: "files" or "stdin". */
export const LOCAL_INPUT = "builtin.local.input";

export function* checkStdin({ spec }: { readonly spec: TopologySpec }): Findings {
  for (const [index, component] of spec.components.entries()) {
    const workers = spec.config["topology.workers"];
    if (component.config[LOCAL_INPUT] !== "stdin" || typeof workers !== "number" || workers <= 1) continue;
    const fix = 'Run it in one process, or give the spout "file" a named pipe.';
    const message = `${nameOf(component)} reads stdin, which does not reach any of ${workers} workers. ${fix}`;
    yield { path: ["components", index], message };
  }
}

/** On a cluster, a task that could be on any machine would read whatever it found there. The spec must be valid. */
export function* checkPinnedInput(spec: TopologySpec): Findings {
  for (const [index, component] of spec.components.entries()) {
    const [input, path, name] = [component.config[LOCAL_INPUT], ["components", index], nameOf(component)];
    const settings = settingsOf(configOf(spec, component));
    const hosts = settings["shamal.placement.hosts"] ?? [];
    const isChosen = hosts.length + (settings["shamal.placement.tags"] ?? []).length > 0;
    if (input === "stdin")
      yield { path, message: `${name} reads stdin, and a cluster has none. Read a file or a queue.` };
    if (input !== "files" || settings["shamal.placement.each"] || hosts.length === 1) continue;
    if (isChosen && taskCount(spec, component) === 1) continue;
    const fault = isChosen ? "its tasks would each read only a share of another machine's" : "it is not pinned";
    const fix = 'In its config, set "shamal.placement.hosts" to one host, or "shamal.placement.each" to true.';
    yield { path, message: `${name} reads local files, and ${fault}. ${fix}` };
  }
}
