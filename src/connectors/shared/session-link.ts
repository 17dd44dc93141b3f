import { setTimeout as sleep } from "node:timers/promises";
import { attemptMs, type Caller, Link } from "./link.ts";
import { backoffMs, reasonOf } from "./retry.ts";
import { type Endpoint, type InSession, Refusal, Session } from "./session.ts";

/** `open` makes a connection ready for use, each time that one is needed. */
export function openSessions<Client extends InSession>(
  { what, host, port, connectTimeoutMs }: Endpoint,
  caller: Caller,
  open: (session: Session) => Promise<Client>,
): Promise<Link<Client>> {
  const connect = () => {
    const session = new Session();
    return session
      .within(attemptMs(connectTimeoutMs), () => open(session))
      .catch((error) => {
        session.end(error);
        throw error;
      });
  };
  return Link.open<Client>(
    {
      name: `${what} at ${host}:${port}`,
      connectTimeoutMs,
      connect,
      isAlive: ({ session }) => !session.failure,
      isTransient: (error) => !(error instanceof Refusal),
      hangUp: ({ session }) => session.end(new Error("the connection has been closed")),
    },
    caller,
  );
}

/** A spout's connection: its first, or the one after that which it has `lost`. */
export async function clientOf<Client>(link: Link<Client>, caller: Caller, lost?: InSession): Promise<Client> {
  if (lost) {
    const reason = reasonOf(lost.session.failure);
    caller.log.warn(`lost its connection to ${link.name}: ${reason}. What was not acked comes again`);
    await sleep(backoffMs(2));
  }
  return link.run("read from", caller, async (client) => client);
}
