import { startNimbus } from "../cluster/nimbus/nimbus.ts";
import { nimbusConfig } from "../cluster/nimbus/nimbus-config.ts";
import { ClusterState } from "../cluster/state/cluster-state.ts";
import { EmbeddedZooKeeper } from "../cluster/store/embedded.ts";
import { supervisorConfig } from "../cluster/supervisor/config.ts";
import { Supervisor } from "../cluster/supervisor/supervisor.ts";
import { together } from "../cluster/together.ts";
import { type DaemonFlags, runDaemon } from "./daemon.ts";
import type { Output } from "./output.ts";

export function devClusterCommand(flags: DaemonFlags, output: Output): Promise<number> {
  return runDaemon(flags, output, async (config, log, signal) => {
    const zookeeper = new EmbeddedZooKeeper();
    const connect = () => new ClusterState(zookeeper.connect());
    const forNimbus = nimbusConfig(config);
    const supervisor = new Supervisor(supervisorConfig(config), connect(), log);
    log({ level: "info", message: `workers log to files in ${config.logDir}` });
    try {
      await together(signal, [
        (stop) => supervisor.run(stop),
        async (stop) => (await startNimbus(forNimbus, connect(), log, stop)).ended,
      ]);
    } finally {
      // Their assignments end with this process, so nobody would adopt them.
      await supervisor.stopWorkers();
      supervisor.close();
    }
  });
}
