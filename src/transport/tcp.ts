import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net, { type AddressInfo, type Socket } from "node:net";
import tls from "node:tls";
import { Packr } from "msgpackr";
import { type Access, isProof, proofOf } from "./access.ts";
import type { Accept, Address, Channel, Dial, Listener, Message } from "./channel.ts";

/** Names the protocol and its version, at the start of each direction. A random challenge follows. */
const MAGIC = Buffer.from("shamal link 1\n");
const CHALLENGE_BYTES = 32;
const PROOF_BYTES = 32;
const LENGTH_BYTES = 4;
/** Above the largest value that a child may send, however it is encoded. */
const MAX_FRAME_BYTES = 2 ** 30;
const HANDSHAKE_MS = 10_000;
const KEEP_ALIVE_MS = 10_000;
/** Beyond this many connections that have yet to prove themselves, the oldest is closed. */
const MAX_STRANGERS = 1024;

/** Whoever dials need show no certificate. */
type DiallerAccess = Pick<Access, "secret"> & { readonly tls?: Partial<Access["tls"]> };

const packr = new Packr({ useRecords: false, structuredClone: false });

export function tcpDial<M = Message>(access: DiallerAccess): Dial<M> {
  const secure = access.tls && tls.createSecureContext(certificatesOf(access.tls));
  return ({ host, port }, listener) => {
    const socket = secure ? tls.connect({ host, port, secureContext: secure }) : net.connect({ host, port });
    return new Connection(socket, access, "dialler", () => listener, listener);
  };
}

/** Rejects if the port cannot be had. Nothing reaches `accept` before its sender has shown that it knows the secret. */
export async function tcpListen<M = Message>(
  at: Address,
  access: Access,
  accept: Accept<M>,
): Promise<{ port: number; close(): void }> {
  const strangers = new Set<Socket>();
  const serve = (socket: Socket) => {
    if (strangers.add(socket).size > MAX_STRANGERS) strangers.values().next().value?.destroy();
    socket.once("close", () => strangers.delete(socket));
    void new Connection<M>(socket, access, "listener", (channel) => {
      strangers.delete(socket);
      return accept(channel);
    });
  };
  const server = access.tls
    ? tls.createServer({ ...certificatesOf(access.tls), handshakeTimeout: HANDSHAKE_MS }, serve)
    : net.createServer(serve);
  server.on("tlsClientError", (_error, socket) => socket.destroy());
  await once(server.listen(at), "listening");
  // Running out of descriptors fails one accept, and must not end the worker.
  server.on("error", () => {});
  return { port: (server.address() as AddressInfo).port, close: () => void server.close() };
}

function certificatesOf(paths: NonNullable<DiallerAccess["tls"]>) {
  const [cert, key, ca] = [paths.cert, paths.key, paths.ca].map((path) => path && readFileSync(path));
  return { cert, key, ca };
}

type Role = "dialler" | "listener";

/** Each side sends a challenge and answers the other's. After that, each frame is a length and a msgpack message. */
class Connection<M> implements Channel<M> {
  readonly #socket: Socket;
  readonly #challenge = randomBytes(CHALLENGE_BYTES);
  readonly #deadline = setTimeout(() => this.#break("it did not answer in time"), HANDSHAKE_MS);
  #listener: Listener<M> | undefined;
  /** What waits for the handshake. */
  #early: M[] | undefined = [];
  #chunks: Buffer[] = [];
  #buffered = 0;
  #wanted = MAGIC.length + CHALLENGE_BYTES;
  #next: (bytes: Buffer) => void;

  constructor(socket: Socket, { secret }: DiallerAccess, role: Role, accept: Accept<M>, listener?: Listener<M>) {
    this.#socket = socket;
    this.#listener = listener;
    socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS);
    socket.on("data", (chunk) => this.#read(chunk));
    socket.on("error", ({ code, message }: NodeJS.ErrnoException) => this.#break(code ?? message));
    socket.on("close", () => this.#break(this.#early ? UNPROVEN : "it closed the connection"));
    socket.write(Buffer.concat([MAGIC, this.#challenge]));
    this.#next = (opening) => {
      if (!opening.subarray(0, MAGIC.length).equals(MAGIC))
        throw new Error("it is no worker of this version of Shamal");
      const theirs = opening.subarray(MAGIC.length);
      const both = Buffer.concat(role === "dialler" ? [this.#challenge, theirs] : [theirs, this.#challenge]);
      // A listener proves nothing to a stranger, who could otherwise guess at the secret in its own time.
      if (role === "dialler") socket.write(proofOf(secret, role, both));
      this.#expect(PROOF_BYTES, (proof) => {
        if (!isProof(proof, proofOf(secret, role === "dialler" ? "listener" : "dialler", both)))
          throw new Error(UNPROVEN);
        if (role === "listener") socket.write(proofOf(secret, role, both));
        this.#open(accept);
      });
    };
  }

  send(message: M): void {
    if (this.#early) return void this.#early.push(message);
    if (this.#socket.destroyed) return;
    const body = packr.pack(message);
    const frame = Buffer.allocUnsafe(LENGTH_BYTES + body.length);
    frame.writeUInt32BE(body.length);
    frame.set(body, LENGTH_BYTES);
    this.#socket.write(frame);
  }

  close(): void {
    this.#listener = undefined;
    clearTimeout(this.#deadline);
    this.#socket.destroy();
  }

  #open(accept: Accept<M>): void {
    const early = this.#early ?? [];
    clearTimeout(this.#deadline);
    this.#early = undefined;
    this.#listener = accept(this);
    for (const message of early) this.send(message);
    this.#expect(LENGTH_BYTES, this.#takeLength);
  }

  readonly #takeLength = (bytes: Buffer): void => {
    const length = bytes.readUInt32BE();
    if (length === 0 || length > MAX_FRAME_BYTES) throw new Error(`it sent a frame of ${length} bytes`);
    this.#expect(length, this.#takeFrame);
  };

  readonly #takeFrame = (bytes: Buffer): void => {
    this.#expect(LENGTH_BYTES, this.#takeLength);
    this.#listener?.hear(packr.unpack(bytes));
  };

  #expect(length: number, next: (bytes: Buffer) => void): void {
    this.#wanted = length;
    this.#next = next;
  }

  #read(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#buffered += chunk.length;
    if (this.#buffered < this.#wanted) return;
    let bytes = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    try {
      while (bytes.length >= this.#wanted && !this.#socket.destroyed) {
        const part = bytes.subarray(0, this.#wanted);
        bytes = bytes.subarray(this.#wanted);
        this.#next(part);
      }
    } catch (error) {
      this.#break((error as Error).message);
    }
    this.#chunks = bytes.length === 0 ? [] : [bytes];
    this.#buffered = bytes.length;
  }

  #break(reason: string): void {
    const listener = this.#listener;
    this.close();
    listener?.broke(reason);
  }
}

const UNPROVEN = "the handshake failed: check that both have the same secret and TLS settings";
