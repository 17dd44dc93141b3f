import process from "node:process";
import { mermaidOf } from "../topology/mermaid.ts";
import { EXIT } from "./exit-status.ts";
import { type LoadFlags, loadAndReport } from "./load.ts";
import type { Output } from "./output.ts";
import { uncaughtErrors } from "./signals.ts";

/** `shamal graph`. Returns the exit status. */
export async function graphCommand(file: string, flags: LoadFlags, output: Output): Promise<number> {
  output.openLog("info");
  const loaded = await loadAndReport(file, flags, uncaughtErrors(), output);
  if (!loaded) return EXIT.unclean;
  process.stdout.write(`${mermaidOf(loaded.blueprint.spec)}\n`);
  return EXIT.clean;
}
