import { join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { StormCluster } from "../../../../scripts/storm-cluster/storm-cluster.ts";
import { projectDir } from "../../support/tools.ts";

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

/** These JVMs live for a minute, so a quick start counts for more than top speed. */
const QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData";

/** A cluster that is quick to start and to react. */
export class Cluster extends StormCluster {
  start({ supervisorEnv = {} } = {}) {
    return super.start({ conf: QUICK, javaOptions: QUICK_JAVA, supervisorEnv });
  }

  /** One of Storm's own commands, such as `ListTopologies`. Its log is on stdout too. */
  storm(command: string, ...args: string[]) {
    return this.stormctl(["command", command, ...args]);
  }

  /** Evaluates JavaScript in which `nimbus` is a connected client, and returns the result by way of JSON. */
  async evaluate(expression: string) {
    const script = `
      import { withNimbus } from ${JSON.stringify(pathToFileURL(join(projectDir, "dist/storm/nimbus/client.js")))};
      console.log(JSON.stringify((await withNimbus({}, async (nimbus) => (${expression}))) ?? null));`;
    const { status, stdout, stderr } = await this.run([process.execPath, "--input-type=module", "--eval", script]);
    if (status !== 0) throw new Error(stderr);
    return JSON.parse(stdout);
  }
}

/** Started and stopped by cluster.test.ts. */
export const cluster = new Cluster();
