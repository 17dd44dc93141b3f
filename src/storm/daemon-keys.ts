// The keys of `storm.yaml` that daemons and clients read. A slip in one would leave its default in force.
import { describe } from "../topology/describe.ts";
import { isSettingKey } from "../topology/settings.ts";
import { nearest } from "../topology/suggest.ts";
import type { YamlNode } from "./yaml/node.ts";

/** Without those that are a topology's settings too, which its validation checks. */
export const DAEMON_KEYS: readonly string[] = [
  ...["shamal.bind", "shamal.open", "shamal.secret.file", "shamal.zookeeper.auth.file"],
  ...["shamal.tls.cert.file", "shamal.tls.key.file", "shamal.tls.ca.file"],
  ...["shamal.supervisor.tags", "shamal.supervisor.log.max.mb", "shamal.supervisor.log.kept.files"],
  ...["storm.local.dir", "storm.local.hostname", "storm.log.dir"],
  ...["storm.thrift.transport", "storm.thrift.socket.timeout.ms"],
  ...["storm.zookeeper.servers", "storm.zookeeper.port", "storm.zookeeper.root", "storm.zookeeper.session.timeout"],
  ...["storm.zookeeper.auth.scheme", "storm.zookeeper.auth.payload"],
  ...["nimbus.seeds", "nimbus.host", "nimbus.inbox.jar.expiration.secs", "nimbus.thrift.client.use.tls"],
  ...["nimbus.thrift.port", "nimbus.thrift.max_buffer_size", "nimbus.thrift.transport"],
  ...["supervisor.slots.ports", "supervisor.worker.start.timeout.secs", "supervisor.worker.shutdown.sleep.secs"],
  ...["task.heartbeat.frequency.secs", "ui.port", "logviewer.port", "logviewer.cleanup.age.mins"],
];

/** The warning that an entry of `storm.yaml` deserves. The file is open to Storm's other keys, so the match is tight. */
export function daemonKeySlip(key: string, value: YamlNode): string | undefined {
  if (DAEMON_KEYS.includes(key) || isSettingKey(key)) return undefined;
  const nested = dottedKeys(key, value).find((each) => DAEMON_KEYS.includes(each));
  if (nested) return `${describe(key)} is no setting, and keys do not nest. Did you mean the one key "${nested}"?`;
  const meant =
    nearest(key.trim().replace(/[-_ ]/g, "."), DAEMON_KEYS, key.length <= 12 ? 1 : 2) ??
    DAEMON_KEYS.find((each) => each === `${key}.file` || each === `${key}.secs`);
  return meant && `${describe(key)} is no setting, and is ignored. Did you mean "${meant}"?`;
}

function dottedKeys(prefix: string, node: YamlNode): string[] {
  if (node.kind !== "map" || !DAEMON_KEYS.some((key) => key.startsWith(`${prefix}.`))) return [prefix];
  return [...node.entries].flatMap(([key, { value }]) => dottedKeys(`${prefix}.${key}`, value));
}
