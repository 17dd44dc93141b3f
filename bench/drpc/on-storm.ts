import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { StormCluster } from "../../scripts/storm-cluster/storm-cluster.ts";
import { projectDir, stormHome } from "../../scripts/tools.ts";

export const drpcFile = (name: string) => join(projectDir, "bench/drpc", name);

/** Lends `use` a cluster of Apache Storm whose DRPC server answers "echo" on port 3772. `conf` is added to storm.yaml. */
export async function withStormEcho<T>(conf: object, use: (cluster: StormCluster) => Promise<T>): Promise<T> {
  const cluster = new StormCluster();
  let server: Promise<unknown> | undefined;
  try {
    await cluster.start({ conf: { "drpc.servers": ["127.0.0.1"], ...conf } });
    const [jar, resources] = [join(cluster.home, "echo.jar"), join(cluster.home, "resources")];
    mkdirSync(resources);
    await cluster.stormctl(["pack", jar, resources], { STORM_HOME: stormHome });
    server = cluster.stormctl(["jar", jar, drpcFile("StormDrpcServer.java")]);
    const submitted = await cluster.stormctl(["jar", jar, "org.apache.storm.flux.Flux", drpcFile("echo.yaml")]);
    if (submitted.status !== 0) throw new Error(`Storm refused the topology:\n${submitted.stdout}${submitted.stderr}`);
    await cluster.until("an answer", async () => (await cluster.shamal(["drpc-client", "echo", "up"])).status === 0);
    return await use(cluster);
  } finally {
    await cluster.stop();
    await server;
  }
}
