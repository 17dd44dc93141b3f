import { randomInt } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { LogSink } from "../../engine/log.ts";
import type { Address } from "../../thrift/address.ts";
import { formatAddress } from "../../thrift/address.ts";
import type { ZooKeeperConfig } from "../daemon-config.ts";
import { type Session, ZooKeeperLink } from "./zookeeper-link.ts";

const RETRY_MS = 100;

/**
 * Goes from server to server until `signal` aborts, keeping one session for as long as ZooKeeper lets it.
 * `use` is given each link that opens, and returns once that has ended.
 */
export async function keepSession(
  config: ZooKeeperConfig,
  log: LogSink,
  use: (link: ZooKeeperLink) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const { servers } = config;
  let session: Session | undefined;
  let failures = 0;
  for (let turn = randomInt(servers.length); !signal.aborted; turn++) {
    const server = servers[turn % servers.length] as Address;
    const link = new ZooKeeperLink({ ...config, server, session });
    signal.addEventListener("abort", link.drop);
    if (await link.opened) {
      failures = 0;
      log({ level: "info", message: `connected to ZooKeeper at ${formatAddress(server)}` });
      await use(link);
      session = link.session;
      if (!signal.aborted) log({ level: "warn", message: `lost ZooKeeper at ${formatAddress(server)}` });
    } else if (link.expired) {
      session = undefined;
      // The server that has just answered is the best one to ask for the next.
      turn--;
      log({ level: "warn", message: "our ZooKeeper session has expired; starting a new one" });
    } else if (++failures === servers.length && !signal.aborted) {
      const list = servers.map(formatAddress).join(", ");
      log({ level: "warn", message: `no ZooKeeper answers at ${list} (storm.zookeeper.servers); still trying` });
    }
    signal.removeEventListener("abort", link.drop);
    await delay(RETRY_MS + randomInt(RETRY_MS), undefined, { signal }).catch(() => {});
  }
}
