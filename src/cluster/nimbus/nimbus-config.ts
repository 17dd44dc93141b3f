import { isSettingKey } from "../../topology/settings.ts";
import type { ConfigSpec } from "../../topology/spec.ts";
import type { ConfigReader } from "../config-reader.ts";
import type { DaemonConfig } from "../daemon-config.ts";
import { REPLICATION_KEYS, replicationOf } from "./replication.ts";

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
    defaults: defaultsOf(reader),
  };
}

/** A wrong one would otherwise fail every submission, and be blamed on the topology. */
function defaultsOf(reader: ConfigReader): ConfigSpec {
  const defaults = reader.entries((key) => isSettingKey(key) || REPLICATION_KEYS.includes(key));
  replicationOf(reader);
  return defaults;
}
