import { Broker } from "../drpc/broker.ts";
import { DrpcServer } from "../drpc/server.ts";
import type { LogSink } from "../engine/log.ts";
import { secureContextOf } from "../storm/nimbus/tls.ts";
import { type Settings, settingsOf } from "../topology/settings.ts";
import { systemClock } from "../worker/system-clock.ts";
import type { ConfigReader } from "./config-reader.ts";
import type { DaemonConfig } from "./daemon-config.ts";

type DrpcSettings = Pick<Settings, keyof Settings & `drpc.${string}`>;

/** Throws an `InvalidTopologyError`. */
export function drpcSettings(reader: ConfigReader): DrpcSettings {
  return settingsOf(reader.entries((key) => key.startsWith("drpc.")));
}

/** A cluster's DRPC server, with no port open yet. It needs neither ZooKeeper nor Nimbus: workers find it. */
export function drpcServerFor({ reader, bind, access }: DaemonConfig, log: LogSink): DrpcServer {
  const broker = new Broker(systemClock, drpcSettings(reader));
  return new DrpcServer(broker, { bind, access, tls: secureContextOf(access), log });
}
