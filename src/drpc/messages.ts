// What a worker and a DRPC server say to each other. The worker dials, and numbers its offers.
import type { Accept, Channel, Listener } from "../transport/channel.ts";

export const PROTOCOL_VERSION = 1;

export type DrpcMessage =
  | readonly [kind: "offer", offer: number, name: string, version: number]
  | readonly [kind: "window", offer: number, requests: number]
  | readonly [kind: "release", offer: number, id: string]
  | readonly [kind: "withdraw", offer: number]
  | readonly [kind: "answer", id: string, result: string]
  | readonly [kind: "fail", id: string, reason: string]
  // The rest are the server's.
  | readonly [kind: "accepted", offer: number]
  | readonly [kind: "refusal", reason: string]
  | readonly [kind: "request", offer: number, id: string, args: string];

/** How a worker reaches one server. */
export interface Route {
  readonly host: string;
  readonly port: number;
  dial(listener: Listener<DrpcMessage>): Channel<DrpcMessage>;
}

/** To a server in this process: each message is a plain call. */
export function directRoute(accept: Accept<DrpcMessage>): Route {
  return {
    host: "local",
    port: 0,
    dial(near) {
      const far = accept({ send: (message) => near.hear(message), close: () => near.broke("it has closed") });
      return { send: (message) => far.hear(message), close: () => far.broke("the worker has ended") };
    },
  };
}
