import { relative } from "node:path";
import type { LogSink } from "../engine/log.ts";
import { withPrograms } from "../topology/programs.ts";
import { configOf, settingsOf } from "../topology/settings.ts";
import type { TopologySpec } from "../topology/spec.ts";
import { usesMsgpack } from "./conversation.ts";
import { runsOnPystorm, stockClientsOf } from "./known-clients.ts";
import { launchOf } from "./launch.ts";

const SETTING = "shamal.use.adapters";

/** Names the clients that `--use-adapters` would speed up, and the files that it sets aside. */
export function sayWhichAdapters(spec: TopologySpec, options: { resources: string; log: LogSink }): void {
  const [slow, replaced] = [new Set<string>(), new Set<string>()];
  for (const component of spec.components.flatMap(withPrograms)) {
    const config = configOf(spec, component);
    // One who has turned it off by name knows of it.
    if (!component.shell || component.shell.lines || config[SETTING] === false) continue;
    const settings = settingsOf(config);
    const launch = launchOf(component.shell, options.resources, settings);
    const files = stockClientsOf(launch).map((file) => relative(options.resources, file));
    if (settings[SETTING]) {
      for (const file of files) replaced.add(file);
    } else if (settings["shamal.multilang.batching"] && !usesMsgpack(launch, settings)) {
      for (const file of files) slow.add(`Storm's ${file}`);
      if (runsOnPystorm(launch)) slow.add("pystorm");
    }
  }
  const say = (names: Set<string>, message: (list: string) => string) => {
    if (names.size > 0) options.log({ level: "info", message: message([...names].join(" and ")) });
  };
  say(
    slow,
    (list) =>
      `Shamal's adapters are several times faster than ${list}, and need no edit. ` +
      `To use them, add --use-adapters, or set ${SETTING} to true`,
  );
  say(replaced, (list) => `Shamal's adapters take the place of ${list}: changes made there have no effect`);
}
