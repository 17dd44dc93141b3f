import type { ConfigSpec } from "../../topology/spec.ts";

/** Whether a key says how this machine reaches the cluster, which is no concern of a topology's. */
export function isConnectionKey(key: string): boolean {
  return /^(nimbus\.|storm\.thrift\.|shamal\.(secret\.file$|tls\.|zookeeper\.))/.test(key);
}

export function withoutConnectionKeys(config: ConfigSpec = {}): ConfigSpec {
  return Object.fromEntries(Object.entries(config).filter(([key]) => !isConnectionKey(key)));
}
