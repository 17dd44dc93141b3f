import { StartError } from "../engine/errors.ts";
import type { Address } from "../thrift/address.ts";
import { formatAddress, withLoopback } from "../thrift/address.ts";
import type { Door } from "./door.ts";

export interface Listening {
  /** The start of a sentence, such as `DRPC`. */
  readonly who: string;
  /** The setting that gave `port`. */
  readonly key: string;
  readonly bind: string;
  /** 0 takes a free one. */
  readonly port: number;
}

/** Opens one port on `bind` and on loopback, or on neither. Rejects with a `StartError`. */
export async function listen(wanted: Listening, open: (at: Address) => Promise<Door>): Promise<Door> {
  const { who, key } = wanted;
  const doors: Door[] = [];
  const close = async () => void (await Promise.all(doors.splice(0).map((door) => door.close())));
  let port = wanted.port;
  for (const host of withLoopback(wanted.bind)) {
    const door = await open({ host, port }).catch(async ({ code, message }) => {
      await close();
      const fix =
        code === "EADDRINUSE" ? `Stop what listens there, or change ${key}.` : `Check the address and ${key}.`;
      throw new StartError(`${who} cannot listen on ${formatAddress({ host, port })} (${code ?? message}). ${fix}`);
    });
    doors.push(door);
    port = door.port;
  }
  return { port, close };
}
