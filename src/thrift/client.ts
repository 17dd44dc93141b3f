import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls, type SecureContext } from "node:tls";
import { MAX_TIMER_MS } from "../engine/clock.ts";
import type { Address } from "./address.ts";
import { frame, readFrames } from "./frames.ts";
import { ApplicationException, decodeMessage, encodeMessage, UNKNOWN_METHOD } from "./message.ts";
import { type ArgsOf, DeclaredException, type Method, type ResultOf, type Service } from "./service.ts";
import { decode, type ValueOf } from "./types.ts";
import { ThriftError } from "./wire.ts";

export interface ClientOptions extends Address {
  readonly maxCallBytes: number;
  readonly maxReplyBytes: number;
  /** With it, the connection is TLS, and the certificate must name `host`. */
  readonly tls?: SecureContext | undefined;
  /** Aborting it ends the connection, and calls reject with its reason. */
  readonly signal?: AbortSignal;
}

/** The server failed in a way that the method does not declare. */
export class ApplicationError extends Error {
  override name = "ApplicationError";
  readonly isUnknownMethod: boolean;

  constructor({ message = "it gave no reason", type }: ValueOf<typeof ApplicationException>) {
    super(message);
    this.isUnknownMethod = type === UNKNOWN_METHOD;
  }
}

/** The call was not sent. Apache's servers neither answer nor hang up on one that is past their limit. */
export class OversizedCallError extends ThriftError {}

/** A call got no answer. The `cause`, if any, is the system's error. */
export class ConnectionError extends Error {
  override name = "ConnectionError";
  readonly kind: "unreachable" | "closed" | "silent";

  constructor(kind: ConnectionError["kind"], message: string, cause?: unknown) {
    super(message, { cause });
    this.kind = kind;
  }
}

/** One connection. Calls go one at a time, in order; the first one's time includes connecting. */
export class Client<S extends Service> {
  readonly #service: S;
  readonly #maxCallBytes: number;
  readonly #signal: AbortSignal | undefined;
  readonly #socket: Socket;
  readonly #frames: AsyncGenerator<Uint8Array, void>;
  readonly #connecting: Promise<void>;
  #connected = false;
  #sequence = 0;
  #lastCall: Promise<unknown> = Promise.resolve();

  constructor(service: S, { host, port, maxCallBytes, maxReplyBytes, tls, signal }: ClientOptions) {
    this.#service = service;
    this.#maxCallBytes = maxCallBytes;
    this.#signal = signal;
    this.#socket = tls
      ? connectTls({ host, port, secureContext: tls, ...(!isIP(host) && { servername: host }) })
      : connect({ host, port });
    this.#socket.setNoDelay();
    this.#connecting = new Promise((resolve, reject) => {
      this.#socket.once(tls ? "secureConnect" : "connect", () => {
        this.#connected = true;
        resolve();
      });
      this.#socket.once("close", () => {
        const error: NodeJS.ErrnoException | null = this.#socket.errored;
        reject(new ConnectionError("unreachable", error?.code ?? error?.message ?? "it was closed", error));
      });
    });
    this.#connecting.catch(() => {});
    // An error reaches the caller through the frames.
    this.#socket.on("error", () => {});
    this.#frames = readFrames(this.#socket, maxReplyBytes);
  }

  /** Rejects with a `DeclaredException`, an `ApplicationError`, a `ConnectionError` or a `ThriftError`. */
  call<Name extends keyof S & string>(
    name: Name,
    args: ArgsOf<S[Name]>,
    timeoutMs: number,
  ): Promise<ResultOf<S[Name]>> {
    const result = this.#lastCall.then(() => this.#perform(name, args, timeoutMs));
    this.#lastCall = result.catch(() => {});
    return result as Promise<ResultOf<S[Name]>>;
  }

  /** False once either end has closed it. */
  get isOpen(): boolean {
    return this.#socket.writable;
  }

  /** For a caller who must know that a failure came before its call was sent. Rejects with a `ConnectionError`. */
  connected(timeoutMs: number): Promise<void> {
    const timer = setTimeout(
      () => this.#socket.destroy(new Error(`no answer in ${timeoutMs / 1000} s`)),
      Math.min(timeoutMs, MAX_TIMER_MS),
    );
    return this.#connecting.finally(() => clearTimeout(timer));
  }

  /** From now on, only a call under way keeps the process alive. */
  unref(): void {
    this.#socket.unref();
  }

  close(): void {
    this.#socket.destroy();
  }

  async #perform(name: string, args: unknown, timeoutMs: number): Promise<unknown> {
    const method = this.#service[name] as Method;
    const sequence = ++this.#sequence;
    const call = encodeMessage({ method: name, kind: "call", sequence }, method.args, args);
    if (call.length > this.#maxCallBytes) {
      throw new OversizedCallError(`the call takes ${call.length} bytes, and the limit is ${this.#maxCallBytes}`);
    }
    const { kind, body, ...header } = decodeMessage(await this.#exchange(call, timeoutMs));
    if (kind === "exception") throw new ApplicationError(decode(ApplicationException, body));
    if (kind !== "reply" || header.method !== name || header.sequence !== sequence) {
      throw new ThriftError(`the answer is not a reply to ${name}`);
    }
    const { success, ...exceptions } = decode(method.reply, body);
    const [thrown] = Object.entries(exceptions);
    if (thrown) throw new DeclaredException(...thrown);
    if (success === undefined && !method.isVoid) throw new ApplicationError({ message: `${name} gave no result` });
    return success;
  }

  async #exchange(call: Uint8Array, timeoutMs: number): Promise<Uint8Array> {
    const silence = () =>
      new ConnectionError(this.#connected ? "silent" : "unreachable", `no answer in ${timeoutMs / 1000} s`);
    // A timer that is any longer fires at once.
    const timer = setTimeout(() => this.#socket.destroy(silence()), Math.min(timeoutMs, MAX_TIMER_MS));
    const abort = () => this.close();
    this.#signal?.addEventListener("abort", abort);
    try {
      this.#signal?.throwIfAborted();
      this.#socket.write(frame(call));
      const { value } = await this.#frames.next();
      if (value) return value;
      throw new ConnectionError("closed", "the connection was closed");
    } catch (error) {
      this.#signal?.throwIfAborted();
      if (error instanceof ConnectionError || error instanceof ThriftError) throw error;
      const { code, message } = error as NodeJS.ErrnoException;
      throw new ConnectionError(this.#connected ? "closed" : "unreachable", code ?? message, error);
    } finally {
      clearTimeout(timer);
      this.#signal?.removeEventListener("abort", abort);
    }
  }
}
