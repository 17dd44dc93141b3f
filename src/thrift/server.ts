import type { Buffer } from "node:buffer";
import { once } from "node:events";
import { type AddressInfo, createServer, type Server as Listener, type Socket } from "node:net";
import { type SecureContext, TLSSocket } from "node:tls";
import type { Address } from "./address.ts";
import { dispatch, type Handlers } from "./dispatch.ts";
import { frame, readFrames } from "./frames.ts";
import type { Service } from "./service.ts";

/** A frame cannot begin with it, as it would then claim over 300 MB. */
const TLS_HANDSHAKE = 0x16;

export interface Peer {
  readonly host: string;
  /** Where it reached this server. */
  readonly dialled: Address;
  readonly usesTls: boolean;
}

/** What serves one connection. */
export interface Session<S extends Service> {
  readonly handlers: Handlers<S>;
  /** Until it is, the peer is held to the limits for strangers. */
  isTrusted(): boolean;
}

export interface Limits {
  /** One more closes the stranger, or else the peer, that has been quiet for longest. */
  readonly connections: number;
  readonly frameBytes: number;
  /** For taking in an answer and sending the whole of the next call. */
  readonly idleMs: number;
  readonly strangerFrameBytes: number;
  /** From connecting to being trusted. */
  readonly strangerMs: number;
}

export interface ServerOptions<S extends Service> {
  readonly limits: Limits;
  /** With it, a peer may begin with TLS. */
  readonly tls?: SecureContext | undefined;
  readonly open: (peer: Peer) => Session<S>;
  readonly onFault: (error: unknown) => void;
}

/** Answers each connection's calls in order. A peer that breaks the protocol or a limit is hung up on. */
export class Server<S extends Service> {
  readonly #service: S;
  readonly #options: ServerOptions<S>;
  readonly #listeners: Listener[] = [];
  /** The quietest first. */
  readonly #connections = new Map<Socket, Session<S> | undefined>();

  constructor(service: S, options: ServerOptions<S>) {
    this.#service = service;
    this.#options = options;
  }

  /** Adds an address to listen on. Returns the port, which is news if 0 was asked for. */
  async listen({ host, port }: Address): Promise<number> {
    const listener = createServer({ noDelay: true }, (socket) => void this.#accept(socket));
    await once(listener.listen(port, host), "listening");
    listener.on("error", this.#options.onFault);
    this.#listeners.push(listener);
    return (listener.address() as AddressInfo).port;
  }

  async close(): Promise<void> {
    const closed = this.#listeners.splice(0).map((listener) => once(listener.close(), "close"));
    for (const socket of this.#connections.keys()) socket.destroy();
    await Promise.all(closed);
  }

  async #accept(socket: Socket): Promise<void> {
    this.#makeRoom();
    this.#connections.set(socket, undefined);
    socket.on("error", () => {});
    const isTrusted = () => this.#connections.get(socket)?.isTrusted() ?? false;
    const probation = setTimeout(() => isTrusted() || socket.destroy(), this.#options.limits.strangerMs);
    socket.once("close", () => {
      clearTimeout(probation);
      this.#connections.delete(socket);
    });
    // Whatever went wrong is the peer's doing, and logging it would let a stranger fill the log.
    await this.#converse(socket).catch(() => {});
    socket.destroy();
  }

  #makeRoom(): void {
    if (this.#connections.size < this.#options.limits.connections) return;
    const all = [...this.#connections];
    const [socket] = all.find(([, session]) => !session?.isTrusted()) ?? (all[0] as (typeof all)[number]);
    this.#connections.delete(socket);
    socket.destroy();
  }

  async #converse(socket: Socket): Promise<void> {
    const { limits, tls, open, onFault } = this.#options;
    const dialled = { host: socket.localAddress ?? "", port: socket.localPort ?? 0 };
    const host = socket.remoteAddress ?? "";
    const usesTls = tls !== undefined && (await beginsWithTls(socket));
    const stream = usesTls ? new TLSSocket(socket, { isServer: true, secureContext: tls }) : socket;
    stream.on("error", () => {});
    const session = open({ host, dialled, usesTls });
    const markActive = () => this.#connections.delete(socket) && this.#connections.set(socket, session);
    const startIdling = () => setTimeout(() => stream.destroy(), limits.idleMs);
    const maxBytes = () => (session.isTrusted() ? limits.frameBytes : limits.strangerFrameBytes);
    markActive();
    let idling = startIdling();
    try {
      for await (const call of readFrames(stream, maxBytes)) {
        clearTimeout(idling);
        markActive();
        const answer = await dispatch(this.#service, session.handlers, call, onFault);
        idling = startIdling();
        // A peer that does not read gets no more answers, so none pile up.
        await new Promise((resolve) => stream.write(frame(answer), resolve));
      }
    } finally {
      clearTimeout(idling);
      stream.destroy();
    }
  }
}

/** Leaves what has come to be read again. */
export function beginsWithTls(socket: Socket): Promise<boolean> {
  return new Promise((resolve, reject) => {
    socket.once("close", reject);
    socket.once("data", (chunk: Buffer) => {
      socket.pause().unshift(chunk);
      resolve(chunk[0] === TLS_HANDSHAKE);
    });
  });
}
