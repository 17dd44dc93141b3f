import { Buffer } from "node:buffer";
import type { Socket } from "node:net";
import process from "node:process";
import type { MemcacheClient } from "memcache-client";
import { chunksOf } from "../shared/chunks.ts";

const KEYS_PER_GET = 100;
const MAX_RELATIVE_SECS = 30 * 86_400;
const PASSING = /out of memory|authenticat/;

export interface Item {
  readonly value: string;
  readonly casUniq: string;
}

/** As `store` takes it: memcached reads more than 30 days as a date, and counts in whole seconds. */
export function expiryIn(ms: number): number {
  if (ms <= 0) return -1;
  const secs = Math.ceil(ms / 1000) + 1;
  return secs <= MAX_RELATIVE_SECS ? secs : Math.min(Math.ceil(Date.now() / 1000) + secs, 2 ** 31 - 1);
}

/** Whether the server itself has refused a command, and would again. */
export function isRefusal(error: unknown): boolean {
  return error instanceof Error && "cmdTokens" in error && !PASSING.test(error.message);
}

/** One connection. Keys must come from `keyFor`. */
export class Session {
  readonly #client: MemcacheClient;
  #socket: Socket | undefined;

  constructor(client: MemcacheClient) {
    this.#client = client;
  }

  /** The client would connect again by itself, but not log in. */
  get isAlive(): boolean {
    return this.#socket?.destroyed === false;
  }

  /** `credentials` is the user and the password, with a space between. */
  async begin(credentials: string | undefined): Promise<void> {
    // A login is spelt as a `set`, so a server that asks for none would store the password for all to read.
    await this.#send("version\r\n").catch((error: Error) => {
      if (credentials === undefined || !error.message.includes("unauthenticated")) throw error;
      return this.store("set", "auth", credentials, 0);
    });
  }

  async gets(keys: readonly string[]): Promise<Map<string, Item>> {
    const replies = chunksOf(keys, KEYS_PER_GET).map((some) => this.#send(`gets ${some.join(" ")}\r\n`));
    return new Map((await Promise.all(replies)).flatMap((reply) => Object.entries(reply as Record<string, Item>)));
  }

  /** False if the condition of `add` or `cas` was not met. The flags are 0, which every client reads as plain. */
  async store(
    command: "set" | "add" | "cas",
    key: string,
    value: string | Buffer,
    expiry: number,
    casUniq?: string,
  ): Promise<boolean> {
    const line = `${command} ${key} 0 ${expiry} ${Buffer.byteLength(value)}${casUniq ? ` ${casUniq}` : ""}\r\n`;
    try {
      await this.#send(line, value, "\r\n");
      return true;
    } catch (error) {
      if (/^(NOT_STORED|EXISTS|NOT_FOUND)$/.test((error as Error).message)) return false;
      throw error;
    }
  }

  async evicts(): Promise<boolean> {
    const { STAT = [] } = (await this.#send("stats settings\r\n")) as { STAT?: string[][] };
    return STAT.some(([name, value]) => name === "evictions" && value === "on");
  }

  end(): void {
    this.#client.shutdown();
  }

  async #send(...parts: readonly (string | Buffer)[]): Promise<unknown> {
    if (this.#socket?.destroyed) throw new Error("the connection has closed");
    return this.#client.xsend((socket) => {
      this.#socket = socket;
      // The commands of one turn go out in one write.
      if (socket?.writableCorked === 0) {
        socket.cork();
        process.nextTick(() => socket.uncork());
      }
      for (const part of parts) socket?.write(part);
    });
  }
}
