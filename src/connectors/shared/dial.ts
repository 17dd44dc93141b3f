import { connect, isIP, type Socket } from "node:net";
import { type ConnectionOptions, connect as connectSecurely } from "node:tls";

/** Node sends no server name unless told to, and hosted servers route by it. */
export function dial(host: string, port: number, tls: ConnectionOptions | undefined): Socket {
  return tls
    ? connectSecurely({ host, port, ...(isIP(host) === 0 && { servername: host }), ...tls })
    : connect({ host, port });
}
