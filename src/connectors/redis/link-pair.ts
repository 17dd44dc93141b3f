import type { Caller } from "../shared/link.ts";
import { type ConnectionOptions, openRedis, type RedisLink } from "./connection.ts";

/** Acks have a connection of their own, since reads block the other. */
export interface LinkPair {
  readonly reader: RedisLink;
  readonly acker: RedisLink;
  close(): void;
}

export async function openPair(options: ConnectionOptions, caller: Caller): Promise<LinkPair> {
  const reader = await openRedis(options, caller);
  try {
    const acker = await openRedis(options, caller);
    const close = () => {
      reader.close();
      acker.close();
    };
    return { reader, acker, close };
  } catch (error) {
    reader.close();
    throw error;
  }
}
