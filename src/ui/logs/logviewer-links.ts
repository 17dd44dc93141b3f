import type { ConfigReader } from "../../cluster/config-reader.ts";
import { LOG_FILE } from "../../observe/logs/roll.ts";
import type { ClientAccess } from "../../storm/nimbus/settings.ts";
import type { Address } from "../../thrift/address.ts";
import { formatAddress } from "../../thrift/address.ts";

export const LOGVIEWER_PORT_KEY = "logviewer.port";

/** Where the machines' logviewers are. As in Storm, all have the same port. */
export class LogviewerLinks {
  readonly port: number;
  readonly scheme: "http" | "https";

  /** Throws an `InvalidTopologyError`. */
  constructor(reader: ConfigReader, { tls }: ClientAccess) {
    this.port = reader.port(LOGVIEWER_PORT_KEY, 8000);
    this.scheme = tls ? "https" : "http";
  }

  at(host: string): string {
    return `${this.scheme}://${formatAddress({ host, port: this.port })}`;
  }

  /** In Storm's form. */
  workerLog(topologyId: string, { host, port }: Address): string {
    return `${this.at(host)}/api/v1/log?file=${encodeURIComponent(`${topologyId}/${port}/${LOG_FILE}`)}`;
  }
}
