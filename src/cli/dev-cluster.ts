import type { DaemonConfig } from "../cluster/daemon-config.ts";
import { drpcServerFor, drpcSettings } from "../cluster/drpc-daemon.ts";
import { startNimbus } from "../cluster/nimbus/nimbus.ts";
import { nimbusConfig } from "../cluster/nimbus/nimbus-config.ts";
import { ClusterState } from "../cluster/state/cluster-state.ts";
import { EmbeddedZooKeeper } from "../cluster/store/embedded.ts";
import { supervisorConfig } from "../cluster/supervisor/config.ts";
import { Supervisor } from "../cluster/supervisor/supervisor.ts";
import { together } from "../cluster/together.ts";
import type { DrpcServer } from "../drpc/server.ts";
import type { LogSink } from "../engine/log.ts";
import type { ConfigSpec } from "../topology/spec.ts";
import { type DaemonFlags, runDaemon } from "./daemon.ts";
import type { Output } from "./output.ts";

export function devClusterCommand(flags: DaemonFlags, output: Output): Promise<number> {
  return runDaemon(flags, output, async (config, log, signal) => {
    const zookeeper = new EmbeddedZooKeeper();
    const connect = () => new ClusterState(zookeeper.connect());
    const forNimbus = nimbusConfig(config);
    const supervisor = new Supervisor({ ...supervisorConfig(config), isAlone: true }, connect(), log);
    log({ level: "info", message: `workers log to files in ${config.logDir}` });
    const drpc = drpcServerFor(config, log);
    try {
      const defaults = { ...forNimbus.defaults, ...(await serveDrpc(drpc, config, log)) };
      await together(signal, [
        (stop) => supervisor.run(stop),
        async (stop) => (await startNimbus({ ...forNimbus, defaults }, connect(), log, stop)).ended,
      ]);
    } finally {
      // Their assignments end with this process, so nobody would adopt them.
      await supervisor.stopWorkers();
      supervisor.close();
      await drpc.close();
    }
  });
}

/** Returns the config by which topologies find it. A cluster that uses no DRPC need not have its default ports. */
async function serveDrpc(server: DrpcServer, { reader, host }: DaemonConfig, log: LogSink): Promise<ConfigSpec> {
  const settings = drpcSettings(reader);
  const isSet = (key: keyof typeof settings) => (reader.config[key] ?? null) !== null;
  const unlessSet = (key: keyof typeof settings) => (error: Error) => {
    if (isSet(key)) throw error;
    log({ level: "warn", message: error.message });
  };
  const port = await server.serveWorkers(isSet("drpc.invocations.port") ? settings["drpc.invocations.port"] : 0);
  await server.serveThrift(settings["drpc.port"]).catch(unlessSet("drpc.port"));
  await server.serveHttp(settings["drpc.http.port"]).catch(unlessSet("drpc.http.port"));
  return { "drpc.servers": [host], "drpc.invocations.port": port };
}
