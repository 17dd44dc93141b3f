import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { createSecureContext, type SecureContext } from "node:tls";
import type { Address } from "../thrift/address.ts";
import { addressOf, formatAddress } from "../thrift/address.ts";
import { ApplicationError, Client, ConnectionError } from "../thrift/client.ts";
import { OversizedFrameError } from "../thrift/frames.ts";
import { Authorization } from "../thrift/gate.ts";
import { DeclaredException } from "../thrift/service.ts";
import { strayOption } from "../topology/definition.ts";
import { SETTINGS } from "../topology/settings.ts";
import { proofOf, secretInEnvironment } from "../transport/access.ts";
import { checkCall, DrpcError } from "./error.ts";
import { DRPC, ENVELOPE_BYTES, fromException, PROOF_ROLE } from "./service.ts";

const MAX_REPLY_BYTES = 2 ** 28;
/** A wrong address should be told soon, although a call may take minutes. */
const CONNECT_MS = 10_000;
/** Past the server's default, so that its timeout, which says more, comes first. */
const DEFAULT_TIMEOUT_MS = 1000 * (SETTINGS["drpc.request.timeout.secs"].fallback + 10);

/** How a client reaches its servers. */
export interface DrpcClientOptions {
  /** Each is `HOST` or `HOST:PORT`. One that cannot be reached is passed over. Default: `127.0.0.1:3772`. */
  readonly servers?: readonly string[] | undefined;
  /** The cluster's secret. Default: `$SHAMAL_SECRET`. */
  readonly secret?: string | undefined;
  /** Uses TLS. `ca` is the path of the authority's certificate. */
  readonly tls?: { readonly ca?: string | undefined } | undefined;
  /** How long a call waits for the server. Default: 610 s. */
  readonly timeoutMs?: number | undefined;
  /** The servers' `drpc.max_buffer_size`. Default: 1 MiB. */
  readonly maxArgsBytes?: number | undefined;
}

/** Calls DRPC functions. */
export interface DrpcClient {
  /** Calls may overlap. Rejects with a `DrpcError`, or with the signal's reason. A call is never sent twice. */
  execute(name: string, args?: string, options?: { readonly signal?: AbortSignal | undefined }): Promise<string>;
  /** Ends its connections, and the calls on them. An idle client does not keep a process alive. */
  close(): void;
}

/** A client of `shamal drpc`, of `shamal run`, or of Apache Storm's DRPC server. It connects when it is first used. */
export function drpcClient(options: DrpcClientOptions = {}): DrpcClient {
  const stray = strayOption(options, ["servers", "secret", "tls", "timeoutMs", "maxArgsBytes"]);
  if (stray) throw new TypeError(`drpcClient ${stray}`);
  return new Pool(options);
}

interface Line {
  readonly address: Address;
  readonly client: Client<typeof DRPC>;
}

/** Thrift has one call at a time on a connection, so each call under way has its own. */
class Pool implements DrpcClient {
  readonly #servers: readonly Address[];
  readonly #secret: string | undefined;
  readonly #tls: SecureContext | undefined;
  readonly #timeoutMs: number;
  readonly #maxArgsBytes: number;
  readonly #lines = new Set<Line>();
  readonly #idle: Line[] = [];

  constructor({ servers = ["127.0.0.1"], secret, tls, timeoutMs, maxArgsBytes }: DrpcClientOptions) {
    this.#servers = addressesOf(servers);
    this.#secret = secret ?? secretInEnvironment();
    this.#tls = tls && createSecureContext(tls.ca === undefined ? {} : { ca: readFileSync(tls.ca) });
    this.#timeoutMs = timeoutMs ?? DEFAULT_TIMEOUT_MS;
    this.#maxArgsBytes = maxArgsBytes ?? SETTINGS["drpc.max_buffer_size"].fallback;
  }

  async execute(name: string, args = "", { signal }: { signal?: AbortSignal | undefined } = {}): Promise<string> {
    checkCall(name, args);
    signal?.throwIfAborted();
    const bytes = Buffer.byteLength(args);
    // Apache's servers neither answer nor hang up on such a call.
    if (bytes > this.#maxArgsBytes) {
      const limit = `the limit is ${this.#maxArgsBytes} (drpc.max_buffer_size, or the option maxArgsBytes)`;
      throw new DrpcError("TOO_LARGE", `the arguments take ${bytes} bytes, and ${limit}.`);
    }
    const line = this.#idleLine() ?? (await this.#connect(signal));
    const abort = () => this.#drop(line);
    signal?.addEventListener("abort", abort);
    try {
      const result = await line.client.call("execute", { functionName: name, funcArgs: args }, this.#timeoutMs);
      this.#idle.push(line);
      return result;
    } catch (error) {
      if (error instanceof DeclaredException && error.name !== Authorization.name) this.#idle.push(line);
      else this.#drop(line);
      signal?.throwIfAborted();
      const failure = explain(error as Error, formatAddress(line.address));
      // Its other connections are ending too, though they may not show it yet.
      if (failure.type === "SERVER_SHUTDOWN" || failure.type === "UNREACHABLE") {
        for (const idle of this.#idle) if (idle.address === line.address) this.#drop(idle);
      }
      throw failure;
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }

  close(): void {
    for (const line of this.#lines) this.#drop(line);
  }

  #idleLine(): Line | undefined {
    for (let line = this.#idle.pop(); line; line = this.#idle.pop()) {
      if (line.client.isOpen) return line;
      this.#drop(line);
    }
    return undefined;
  }

  async #connect(signal: AbortSignal | undefined): Promise<Line> {
    const limits = { maxCallBytes: this.#maxArgsBytes + ENVELOPE_BYTES, maxReplyBytes: MAX_REPLY_BYTES };
    const failures: string[] = [];
    for (const address of this.#servers) {
      const line = { address, client: new Client(DRPC, { ...address, ...limits, tls: this.#tls }) };
      const abort = () => this.#drop(line);
      this.#lines.add(line);
      signal?.addEventListener("abort", abort);
      try {
        await line.client.connected(Math.min(this.#timeoutMs, CONNECT_MS));
        line.client.unref();
        await this.#prove(line.client);
        return line;
      } catch (error) {
        // `close` has dropped it, so no other server is tried.
        const isClosed = !this.#lines.has(line);
        this.#drop(line);
        signal?.throwIfAborted();
        if (isClosed || !(error instanceof ConnectionError)) throw explain(error as Error, formatAddress(address));
        failures.push(`${formatAddress(address)} (${error.message})`);
      } finally {
        signal?.removeEventListener("abort", abort);
      }
    }
    const fix = 'Check the address, and that "shamal drpc" or "shamal run" serves drpc.port there.';
    throw new DrpcError("UNREACHABLE", `cannot reach a DRPC server at ${failures.join(" or ")}. ${fix}`);
  }

  /** Before the first call, which may be longer than a stranger's may be. Apache Storm knows no such proof. */
  async #prove(client: Line["client"]): Promise<void> {
    if (this.#secret === undefined) return;
    const challenge = await client.call("shamalChallenge", {}, CONNECT_MS).catch((error) => {
      if (!(error instanceof ApplicationError && error.isUnknownMethod)) throw error;
    });
    if (challenge)
      await client.call("shamalProve", { proof: proofOf(this.#secret, PROOF_ROLE, challenge) }, CONNECT_MS);
  }

  #drop(line: Line): void {
    this.#lines.delete(line);
    line.client.close();
  }
}

function addressesOf(servers: readonly string[]): Address[] {
  const list = Array.isArray(servers) ? servers : [];
  const addresses = list.flatMap((server) => addressOf(String(server), SETTINGS["drpc.port"].fallback) ?? []);
  if (addresses.length > 0 && addresses.length === list.length) return addresses;
  throw new TypeError(`the DRPC servers are ${JSON.stringify(servers)}. Give a list of HOST or HOST:PORT.`);
}

function explain(error: Error, server: string): DrpcError {
  const about = `the DRPC server ${server}`;
  if (error instanceof DeclaredException) {
    const value = error.value as { msg: string };
    if (error.name !== Authorization.name) return fromException(value);
    return new DrpcError("NOT_AUTHORIZED", `${about} refused the call: ${value.msg}`);
  }
  if (error instanceof ConnectionError) {
    const type = error.kind === "silent" ? "SERVER_TIMEOUT" : "UNREACHABLE";
    return new DrpcError(type, `the call to ${about} ended without a result: ${error.message}.`);
  }
  if (error instanceof OversizedFrameError && error.prefix.toString() === "HTTP") {
    return new DrpcError("UNREACHABLE", `${server} speaks HTTP. This client needs Thrift's port, drpc.port.`);
  }
  return new DrpcError("INTERNAL_ERROR", `the call to ${about} failed: ${error.message}.`);
}
