import type { StormConf } from "../../storm/storm-conf.ts";
import { isSettingKey } from "../../topology/settings.ts";
import type { ConfigSpec } from "../../topology/spec.ts";
import { type DaemonConfig, daemonConfig } from "../daemon-config.ts";

export interface NimbusConfig extends DaemonConfig {
  readonly port: number;
  readonly maxCallBytes: number;
  readonly uploadLifeMs: number;
  /** The settings in `storm.yaml`, which lie beneath each topology's own. No other key leaves this daemon. */
  readonly defaults: ConfigSpec;
}

/** Throws an `InvalidTopologyError`. */
export function nimbusConfig(conf: Pick<StormConf, "config" | "locations">): NimbusConfig {
  const daemon = daemonConfig(conf);
  const { reader } = daemon;
  return {
    ...daemon,
    port: reader.port("nimbus.thrift.port", 6627),
    maxCallBytes: reader.whole("nimbus.thrift.max_buffer_size", 1024 * 1024),
    uploadLifeMs: reader.duration("nimbus.inbox.jar.expiration.secs", 3600),
    defaults: Object.fromEntries(
      Object.entries(conf.config).filter(([key]) => isSettingKey(key) || REPLICATION_KEYS.includes(key)),
    ),
  };
}

export const REPLICATION_KEYS = ["topology.min.replication.count", "topology.max.replication.wait.time.sec"];
