import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { Client } from "@stomp/stompjs";
import { startServer } from "../server-process.ts";
import { installTools, projectDir } from "../tools.ts";

export const STOMP_LOGIN = { username: "app", password: "s3cret:word" };

const CLASS_PATH = [
  ...["broker", "client", "jaas", "kahadb-store", "openwire-legacy", "protobuf", "stomp"].map(
    (jar) => `activemq-${jar}`,
  ),
  ...["geronimo-j2ee-management-1.1-spec", "geronimo-jms_1.1_spec", "hawtbuf", "slf4j-api", "slf4j-simple"],
  ...["jackson-annotations", "jackson-core", "jackson-databind"],
].map((jar) => `/usr/share/java/${jar}.jar`);

/** It lets `STOMP_LOGIN` use destinations whose names begin with `open.`. */
export async function startActiveMq(folder: string, javaFlags: string[] = [], moreUris: string[] = []) {
  installTools("activemq");
  const server = await startServer("java", folder, (port) => [
    ...["-Xmx512m", "-XX:+UseSerialGC", ...javaFlags, "-cp", CLASS_PATH.join(":")],
    ...[join(projectDir, "scripts/queues/Broker.java"), STOMP_LOGIN.username, STOMP_LOGIN.password],
    ...[...moreUris, `stomp://127.0.0.1:${port}`],
  ]);
  return { ...server, url: `stomp://127.0.0.1:${server.port}` };
}

/** The library's own client, on a socket that passes for a WebSocket. */
export async function stockStompClient(url: string) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1").setNoDelay();
  await once(socket, "connect");
  const webSocket = {
    readyState: 1,
    send: (data: string | ArrayBuffer) => socket.write(typeof data === "string" ? data : new Uint8Array(data)),
    close: () => socket.destroy(),
    onmessage: (_event: { data: unknown }) => {},
  };
  socket.on("data", (data) => webSocket.onmessage({ data }));
  const connectHeaders = { login: STOMP_LOGIN.username, passcode: STOMP_LOGIN.password };
  const client = new Client({ webSocketFactory: () => webSocket, connectHeaders, reconnectDelay: 0 });
  await new Promise((resolve, reject) => {
    client.configure({ onConnect: resolve, onStompError: ({ body }) => reject(new Error(body)) });
    client.activate();
  });
  let receipts = 0;
  const send = (destination: string, body: string, headers: Record<string, string> = {}) =>
    new Promise((resolve) => {
      const receipt = String(++receipts);
      client.watchForReceipt(receipt, resolve);
      client.publish({ destination, body, headers: { persistent: "true", receipt, ...headers } });
    });
  const close = () =>
    new Promise((resolve) => {
      client.onDisconnect = resolve;
      void client.deactivate();
    });
  return { client, send, close };
}
