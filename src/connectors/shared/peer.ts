import { StartError } from "../../engine/errors.ts";

/** As in `peerDependencies`, which a test compares. */
export const PEERS = {
  "@opentelemetry/exporter-trace-otlp-proto": "^0.223.3",
  "@opentelemetry/resources": "^2.12.2",
  "@platformatic/kafka": "^1.35.0",
  "@stomp/stompjs": "^7.5.0",
  amqplib: "^2.4.4",
  ioredis: "^6.2.0",
  jackd: "^2.2.2",
  "memcache-client": "^1.0.5",
  mongodb: "^7.10.1",
  pg: "^8.23.1",
} as const;

type Peer = keyof typeof PEERS;

/**
 * Loads a client library. `load` is `() => import(name)`, spelt out so that compilers and bundlers see it.
 * `needed` is all that the caller loads, so that one command installs them.
 */
export async function loadPeer<T>(name: Peer, load: () => Promise<T>, needed: readonly Peer[] = [name]): Promise<T> {
  try {
    return await load();
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    if (!code?.endsWith("MODULE_NOT_FOUND") || !message.includes(name)) throw cause;
    const command = `npm install ${needed.map((each) => `"${each}@${PEERS[each]}"`).join(" ")}`;
    throw new StartError(`it needs the package ${name}. Install it beside shamal: ${command}`, { cause });
  }
}
