import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse, stringify } from "yaml";
import { projectDir, stormHome } from "../tools.ts";

/** A scratch STORM_HOME over the installed jars. Its storm.yaml has the benchmark's tuning, and then `overrides`. */
export function makeStormHome(overrides: object): string {
  const home = mkdtempSync(join(tmpdir(), "shamal-cluster-"));
  for (const folder of ["lib", "lib-worker", "log4j2", "classes"]) {
    symlinkSync(join(stormHome, folder), join(home, folder));
  }
  for (const folder of ["conf", "logs", "tmp"]) mkdirSync(join(home, folder));
  const tuned = readFileSync(join(projectDir, "bench/workloads/storm/tuned.options"), "utf8");
  const conf = {
    ...parse(tuned.replaceAll("=", ": ")),
    ...overrides,
    "storm.local.dir": join(home, "local"),
    "storm.local.hostname": "127.0.0.1",
    "storm.zookeeper.servers": ["127.0.0.1"],
    "nimbus.seeds": ["127.0.0.1"],
    "storm.log4j2.conf.dir": fileURLToPath(new URL(".", import.meta.url)),
  };
  writeFileSync(join(home, "conf/storm.yaml"), stringify(conf));
  return home;
}
