import { BlockList, isIP, isIPv6 } from "node:net";

export interface Address {
  readonly host: string;
  readonly port: number;
}

export const MAX_PORT = 65_535;

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export function formatAddress({ host, port }: Address): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** Reads `HOST` or `HOST:PORT`. Undefined for anything else. */
export function addressOf(text: string, defaultPort: number): Address | undefined {
  if (isIPv6(text)) return { host: text, port: defaultPort };
  const [, bracketed, named, digits] = /^(?:\[(.+)\]|([^\s:/,@[\]]+))(?::(\d+))?$/.exec(text.trim()) ?? [];
  const host = bracketed ?? named;
  const port = digits === undefined ? defaultPort : Number(digits);
  return host !== undefined && port >= 1 && port <= MAX_PORT ? { host, port } : undefined;
}

/** For an address as a socket reports it. */
export function isLoopback(address: string): boolean {
  return /^((::ffff:)?127\.\d+\.\d+\.\d+|::1)$/.test(address);
}

/** For a host as a setting spells it. */
export function namesLoopback(host: string): boolean {
  return isIP(host) ? LOOPBACK.check(host, isIPv6(host) ? "ipv6" : "ipv4") : host === "localhost";
}

/** What to listen on for `bind`. Loopback is always among it, since Storm's clients and tunnels get in there. */
export function withLoopback(bind: string): string[] {
  return isLoopback(bind) || ["localhost", "0.0.0.0", "::"].includes(bind) ? [bind] : [bind, "127.0.0.1"];
}
