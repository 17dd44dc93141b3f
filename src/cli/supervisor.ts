import { ClusterState } from "../cluster/state/cluster-state.ts";
import { ZooKeeperStore } from "../cluster/store/zookeeper.ts";
import { checkListening } from "../cluster/supervisor/check-listening.ts";
import { supervisorConfig } from "../cluster/supervisor/config.ts";
import { Supervisor } from "../cluster/supervisor/supervisor.ts";
import { type DaemonFlags, runDaemon } from "./daemon.ts";
import type { Output } from "./output.ts";

export function supervisorCommand(flags: DaemonFlags, output: Output): Promise<number> {
  return runDaemon(flags, output, async (config, log, signal) => {
    await checkListening(config);
    const store = new ZooKeeperStore(config.zookeeper, log);
    const supervisor = new Supervisor(supervisorConfig(config), new ClusterState(store), log);
    await supervisor.run(signal);
    if (signal.reason === "SIGINT") {
      await supervisor.stopWorkers();
      await store.close();
    } else {
      // The session lingers, so Nimbus moves nothing if a successor comes in time to adopt the workers.
      store.detach();
    }
    supervisor.close();
  });
}
