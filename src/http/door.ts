import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { type AddressInfo, createServer as createListener, type Server, type Socket } from "node:net";
import { type SecureContext, TLSSocket } from "node:tls";
import type { Address } from "../thrift/address.ts";
import { beginsWithTls } from "../thrift/server.ts";

const MAX_CONNECTIONS = 8192;
/** For the head of a request. */
const STRANGER_MS = 10_000;

export interface Door {
  readonly port: number;
  close(): void | Promise<void>;
}

/** With `tls`, the port takes HTTPS beside HTTP, as a Thrift port takes both. */
export async function openHttp(at: Address, routes: RequestListener, tls?: SecureContext): Promise<Door> {
  const http = createServer({ headersTimeout: STRANGER_MS, connectionsCheckingInterval: STRANGER_MS }, routes);
  const sort = async (socket: Socket) => {
    socket.on("error", () => {}).setTimeout(STRANGER_MS, () => socket.destroy());
    const usesTls = await beginsWithTls(socket);
    const stream = usesTls ? new TLSSocket(socket, { isServer: true, secureContext: tls }) : socket;
    http.emit("connection", stream);
    socket.setTimeout(0);
    stream.resume();
  };
  const listener: Server = tls
    ? createListener({ noDelay: true }, (socket) => void sort(socket).catch(() => {}))
    : http;
  listener.maxConnections = MAX_CONNECTIONS;
  await once(listener.listen(at.port, at.host), "listening");
  // The HTTP server starts to enforce its timeouts on this event.
  if (tls) http.emit("listening");
  // Running out of descriptors fails one accept, and must not end the server.
  listener.on("error", () => {});
  return {
    port: (listener.address() as AddressInfo).port,
    close() {
      if (tls) listener.close();
      http.close();
      http.closeAllConnections();
    },
  };
}
