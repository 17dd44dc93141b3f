import { StartError } from "../../engine/errors.ts";

/** As in `peerDependencies`, which a test compares. */
export const PEERS = { "@platformatic/kafka": "^1.35.0", ioredis: "^6.2.0", "memcache-client": "^1.0.5" } as const;

/** Loads a client library. `load` is `() => import(name)`, spelt out so that compilers and bundlers see it. */
export async function loadPeer<T>(name: keyof typeof PEERS, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    if (!code?.endsWith("MODULE_NOT_FOUND") || !message.includes(name)) throw cause;
    const command = `npm install "${name}@${PEERS[name]}"`;
    throw new StartError(`it needs the package ${name}. Install it beside shamal: ${command}`, { cause });
  }
}
