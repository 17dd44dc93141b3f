import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";
import { NIMBUS } from "../../src/storm/nimbus/service.ts";
import { frame, readFrames } from "../../src/thrift/frames.ts";
import { ApplicationException, decodeMessage, encodeMessage, UNKNOWN_METHOD } from "../../src/thrift/message.ts";
import { decode } from "../../src/thrift/types.ts";

/** Listens on a free port of loopback until the test ends, or until `close`. */
export async function listen(onSocket: (socket: Socket) => void) {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.on("error", () => {}));
    onSocket(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    for (const socket of sockets) socket.destroy();
    return new Promise<void>((resolve) => server.close(() => resolve()));
  };
  onTestFinished(close);
  const { port } = server.address();
  return { host: "127.0.0.1", port, address: `127.0.0.1:${port}`, close };
}

/** An address at which nothing listens. */
export async function deadEnd() {
  const server = await listen(() => {});
  await server.close();
  return server;
}

export function summaryOf({ host, port }) {
  return { host, port, uptime_secs: 1, isLeader: true, version: "2.8.3" };
}

/** Each handler returns a reply, such as `{ success: true }`, or throws. Unless told otherwise, it is the leader. */
export async function mockNimbus(handlers = {}) {
  const calls = [];
  const all = { getLeader: () => ({ success: summaryOf(server) }), ...handlers };
  const answer = async ({ body, ...header }, socket) => {
    const { args, reply } = NIMBUS[header.method];
    const call = { method: header.method, ...decode(args, body) };
    calls.push(call);
    const fail = (failure) => encodeMessage({ ...header, kind: "exception" }, ApplicationException, failure);
    if (!all[call.method]) return fail({ type: UNKNOWN_METHOD });
    try {
      return encodeMessage({ ...header, kind: "reply" }, reply, await all[call.method](call, socket));
    } catch {
      return fail({ message: `Internal error processing ${call.method}` });
    }
  };
  const serve = async (socket) => {
    for await (const bytes of readFrames(socket, 1024 * 1024))
      socket.write(frame(await answer(decodeMessage(bytes), socket)));
  };
  const server = await listen((socket) => serve(socket).catch(() => socket.destroy()));
  return { ...server, calls };
}
