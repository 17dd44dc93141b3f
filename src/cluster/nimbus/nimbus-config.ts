import { isSettingKey } from "../../topology/settings.ts";
import type { ConfigSpec } from "../../topology/spec.ts";
import type { DaemonConfig } from "../daemon-config.ts";

const REPLICATION_KEYS = ["topology.min.replication.count", "topology.max.replication.wait.time.sec"];

export interface NimbusConfig extends DaemonConfig {
  readonly port: number;
  readonly maxCallBytes: number;
  readonly uploadLifeMs: number;
  /** The settings in `storm.yaml`, which lie beneath each topology's own. No other key leaves this daemon. */
  readonly defaults: ConfigSpec;
}

/** Throws an `InvalidTopologyError`. */
export function nimbusConfig(daemon: DaemonConfig): NimbusConfig {
  const { reader } = daemon;
  return {
    ...daemon,
    port: reader.port("nimbus.thrift.port", 6627),
    maxCallBytes: reader.whole("nimbus.thrift.max_buffer_size", 1024 * 1024),
    uploadLifeMs: reader.duration("nimbus.inbox.jar.expiration.secs", 3600),
    defaults: Object.fromEntries(
      Object.entries(reader.config).filter(([key]) => isSettingKey(key) || REPLICATION_KEYS.includes(key)),
    ),
  };
}
