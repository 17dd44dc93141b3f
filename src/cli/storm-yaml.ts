import { readStormConf, type StormConf } from "../storm/storm-conf.ts";
import type { Output } from "./output.ts";

/** Reads the file that `--config` names, or else the default one, and prints its warnings. */
export async function readStormYaml(named: string | undefined, output: Output): Promise<StormConf> {
  const conf = await readStormConf(named);
  for (const warning of conf.warnings) output.problem("warn", warning);
  return conf;
}
