import { zooKeeperClassPath } from "../../support/tools.ts";

/** These JVMs live for minutes, so a quick start counts for more than top speed. */
const JAVA = ["java", "-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"];

/** With no `server.N` in its config, it runs alone. */
export function zooKeeperCommand(configFile: string): string[] {
  return [...JAVA, "-cp", zooKeeperClassPath, "org.apache.zookeeper.server.quorum.QuorumPeerMain", configFile];
}
