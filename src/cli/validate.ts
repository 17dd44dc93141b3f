import { plural } from "../engine/errors.ts";
import { taskCount } from "../topology/task-layout.ts";
import { EXIT } from "./exit-status.ts";
import { type LoadFlags, loadAndReport } from "./load.ts";
import type { Output } from "./output.ts";
import { printResult } from "./print-result.ts";
import { uncaughtErrors } from "./signals.ts";

/** `shamal validate`. Returns the exit status. */
export async function validateCommand(file: string, flags: LoadFlags, output: Output): Promise<number> {
  output.openLog("info");
  const loaded = await loadAndReport(file, flags, uncaughtErrors(), output);
  if (!loaded) return EXIT.unclean;
  const { spec } = loaded.blueprint;
  const count = (role: string) => plural(spec.components.filter((component) => component.role === role).length, role);
  const tasks = spec.components.reduce((sum, component) => sum + taskCount(spec, component), 0);
  const verdict = `${spec.name} is valid: ${count("spout")}, ${count("bolt")}, ${plural(tasks, "task")}`;
  return printResult(verdict);
}
