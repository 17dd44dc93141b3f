// Real servers on free loopback ports, which end with the test that started them.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { Redis } from "ioredis";
import { onTestFinished, vi } from "vitest";
import { freePort } from "../../support/free-port.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";

async function startServer(program: string, argsFor: (port: string) => string[]) {
  const [port, cwd] = [await freePort(), scratchFolder()];
  let child: ChildProcess;
  const start = async () => {
    child = spawn(program, argsFor(String(port)), { cwd, stdio: "ignore" });
    await once(child, "spawn");
    await vi.waitFor(
      async () => {
        const socket = connect(port, "127.0.0.1");
        await once(socket, "connect").finally(() => socket.destroy());
      },
      { timeout: 20_000 },
    );
  };
  const kill = async () => {
    if (child.kill("SIGKILL")) await once(child, "exit");
  };
  onTestFinished(kill);
  await start();
  return { port, start, kill, restart: () => kill().then(start) };
}

/** It keeps every write that it has answered, through a SIGKILL too. */
export async function startRedis(extra: (port: string) => string[] = () => []) {
  const durable = ["--save", "", "--appendonly", "yes", "--appendfsync", "always"];
  const server = await startServer("redis-server", (port) => [
    "--bind",
    "127.0.0.1",
    "--port",
    port,
    ...durable,
    ...extra(port),
  ]);
  const client = new Redis({ host: "127.0.0.1", port: server.port, lazyConnect: true }).on("error", () => {});
  onTestFinished(() => client.disconnect());
  return { ...server, client, url: `redis://127.0.0.1:${server.port}` };
}

export async function startMemcached(...extra: string[]) {
  const user = ["-u", userInfo().username];
  const server = await startServer("memcached", (port) => [
    ...user,
    "-l",
    "127.0.0.1",
    "-p",
    port,
    "-U",
    "0",
    ...extra,
  ]);
  /** Sends one command as any other client would, and gives the reply. */
  const ask = async (command: string) => {
    const socket = connect(server.port, "127.0.0.1").end(`${command}\r\nquit\r\n`);
    return Buffer.concat(await socket.toArray()).toString();
  };
  return { ...server, ask, servers: `127.0.0.1:${server.port}` };
}

/** A certificate for 127.0.0.1 that is its own authority. */
export function certificate(folder = scratchFolder()) {
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-out", cert, "-keyout", key], { stdio: "ignore" });
  return { cert, key };
}
