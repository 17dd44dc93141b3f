import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { projectDir, stormHome } from "../../support/tools.ts";

const QUICK = {
  "nimbus.monitor.freq.secs": 1,
  "supervisor.monitor.frequency.secs": 1,
  "supervisor.heartbeat.frequency.secs": 1,
  "supervisor.worker.shutdown.sleep.secs": 1,
  "task.heartbeat.frequency.secs": 1,
  "task.refresh.poll.secs": 1,
  "storm.nimbus.retry.interval.millis": 200,
  "storm.zookeeper.retry.times": 29,
  "storm.zookeeper.retry.interval": 200,
  "storm.zookeeper.retry.intervalceiling.millis": 1000,
  "worker.childopts": "-Xmx256m",
};

/** A scratch STORM_HOME over the installed jars. */
export function makeStormHome(): string {
  const home = mkdtempSync(join(tmpdir(), "shamal-cluster-"));
  for (const folder of ["lib", "lib-worker", "log4j2"]) symlinkSync(join(stormHome, folder), join(home, folder));
  for (const folder of ["conf", "logs", "tmp"]) mkdirSync(join(home, folder));
  const tuned = readFileSync(join(projectDir, "bench/workloads/storm/tuned.options"), "utf8");
  const conf = {
    ...parse(tuned.replaceAll("=", ": ")),
    ...QUICK,
    "storm.local.dir": join(home, "local"),
    "storm.local.hostname": "127.0.0.1",
    "storm.zookeeper.servers": ["127.0.0.1"],
    "nimbus.seeds": ["127.0.0.1"],
    "storm.log4j2.conf.dir": import.meta.dirname,
  };
  writeFileSync(join(home, "conf/storm.yaml"), stringify(conf));
  return home;
}
