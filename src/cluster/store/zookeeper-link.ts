// One connection to one server. The library's own reconnection is switched off: it never notices a silent link, and
// carries half-read replies and unsent requests over to the next server.
import { Buffer } from "node:buffer";
import type { Socket } from "node:net";
import process from "node:process";
import zookeeper, { type Client, type Option } from "node-zookeeper-client";
import type { Address } from "../../thrift/address.ts";
import { StoreError, type StoreFault } from "./store.ts";

const FAULTS: Readonly<Record<string, readonly [StoreFault, string]>> = {
  NO_NODE: ["absent", "does not exist"],
  NODE_EXISTS: ["exists", "exists already"],
  BAD_VERSION: ["changed", "has changed"],
  NOT_EMPTY: ["not-empty", "has children"],
  NO_AUTH: ["forbidden", "in ZooKeeper is closed to us. Give every daemon the same shamal.zookeeper.auth.file"],
};

/** What lets another connection go on with a session, on a server that is no less up to date. */
export interface Session {
  readonly sessionId: Buffer;
  readonly sessionPassword: Buffer;
  readonly zxid: Buffer;
}

/** The library's private parts that we need, which is why its version is pinned. */
interface Manager extends Session {
  zxid: Buffer;
  readonly socket?: Socket;
  readonly connectTimeoutHandler?: NodeJS.Timeout;
  connect(): void;
}

export interface LinkOptions {
  readonly server: Address;
  readonly sessionTimeoutMs: number;
  readonly digest?: string | undefined;
  readonly session: Session | undefined;
}

export class ZooKeeperLink {
  readonly client: Client;
  /** Whether the server accepted us. */
  readonly opened: Promise<boolean>;
  readonly ended: Promise<void>;
  expired = false;
  readonly #manager: Manager;
  readonly #end = new AbortController();
  readonly #calls = new Set<(error: Error) => void>();
  #timer: NodeJS.Timeout | undefined;

  constructor({ server, sessionTimeoutMs, digest, session }: LinkOptions) {
    const options = { ...session, sessionTimeout: sessionTimeoutMs } as Partial<Option>;
    this.client = zookeeper.createClient(`${server.host}:${server.port}`, options);
    this.#manager = (this.client as unknown as { connectionManager: Manager }).connectionManager;
    if (session) this.#manager.zxid = session.zxid;
    if (digest !== undefined) this.client.addAuthInfo("digest", Buffer.from(digest));
    this.ended = new Promise((resolve) => this.#end.signal.addEventListener("abort", () => resolve()));
    this.opened = new Promise((resolve) => {
      this.client.once("connected", () => {
        this.#probeLater();
        resolve(true);
      });
      void this.ended.then(() => resolve(false));
    });
    this.client.once("expired", () => {
      this.expired = true;
      this.drop();
    });
    this.client.once("disconnected", this.drop).once("authenticationFailed", this.drop);
    this.client.connect();
    this.#manager.connect = this.drop;
    this.#after(sessionTimeoutMs / 4, this.drop);
  }

  get isUp(): boolean {
    return !this.#end.signal.aborted;
  }

  get session(): Session {
    const { sessionId, sessionPassword, zxid } = this.#manager;
    return { sessionId, sessionPassword, zxid };
  }

  /** Makes one of the library's calls. `subject` is what an error names. */
  call<T extends unknown[]>(
    subject: string,
    start: (done: (error: unknown, ...results: T) => void) => void,
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      if (!this.isUp) return reject(unreachable());
      this.#calls.add(reject);
      start((error, ...results) => {
        this.#calls.delete(reject);
        if (!error) return resolve(results);
        const fault = FAULTS[(error as Error).name];
        reject(fault ? new StoreError(fault[0], `${subject} ${fault[1]}.`) : unreachable());
      });
    });
  }

  /** Ends the connection, and leaves the session to be taken up again or to expire. */
  readonly drop = (): void => {
    if (!this.isUp) return;
    this.#end.abort();
    clearTimeout(this.#timer);
    for (const reject of this.#calls) reject(unreachable());
    // The library opens its socket a tick after `connect`.
    process.nextTick(() => {
      clearTimeout(this.#manager.connectTimeoutHandler);
      this.#manager.socket?.destroy();
    });
  };

  /** The watchdog. It gives up after half of the session's time, which leaves the rest for finding another server. */
  #probeLater(): void {
    const timeoutMs = this.client.getSessionTimeout();
    this.#after(timeoutMs / 6, () => {
      this.#after(timeoutMs / 3, this.drop);
      this.client.exists("/", () => this.#probeLater());
    });
  }

  #after(delayMs: number, action: () => void): void {
    clearTimeout(this.#timer);
    if (this.isUp) this.#timer = setTimeout(action, delayMs);
  }
}

export function unreachable(): StoreError {
  return new StoreError("unreachable", "ZooKeeper is out of reach.");
}
