import { startNimbus } from "../cluster/nimbus/nimbus.ts";
import { nimbusConfig } from "../cluster/nimbus/nimbus-config.ts";
import { ClusterState } from "../cluster/state/cluster-state.ts";
import { ZooKeeperStore } from "../cluster/store/zookeeper.ts";
import { type DaemonFlags, runDaemon } from "./daemon.ts";
import type { Output } from "./output.ts";

export function nimbusDaemonCommand(flags: DaemonFlags, output: Output): Promise<number> {
  return runDaemon(flags, output, async (daemon, log, signal) => {
    const config = nimbusConfig(daemon);
    const store = new ZooKeeperStore(config.zookeeper, log);
    try {
      await (await startNimbus(config, new ClusterState(store), log, signal)).ended;
    } finally {
      await store.close();
    }
  });
}
