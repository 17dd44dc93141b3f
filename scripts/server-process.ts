// A real server on a free loopback port, for tests and benchmarks.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { freePort } from "../test/support/free-port.ts";

const PATIENCE_MS = 120_000;

export interface ServerSettings {
  readonly env?: NodeJS.ProcessEnv;
  /** Default: a free one. */
  readonly port?: number;
}

export type ServerProcess = Awaited<ReturnType<typeof startServer>>;

/** Resolves once the port is open. The server runs in `folder`, and its output goes to `server.log` there. */
export async function startServer(
  program: string,
  folder: string,
  argsFor: (port: string) => string[],
  settings: ServerSettings = {},
) {
  const [port, logFile] = [settings.port ?? (await freePort()), join(folder, "server.log")];
  let child: ChildProcess;
  const kill = async () => {
    if (child.kill("SIGKILL")) await once(child, "exit");
  };
  const start = async () => {
    const [log, env] = [openSync(logFile, "a"), { ...process.env, ...settings.env }];
    child = spawn(program, argsFor(String(port)), { cwd: folder, env, stdio: ["ignore", log, log] });
    closeSync(log);
    await once(child, "spawn");
    for (const deadline = performance.now() + PATIENCE_MS; !(await isOpen(port)); await delay(20)) {
      if (child.exitCode === null && child.signalCode === null && performance.now() < deadline) continue;
      await kill();
      throw new Error(`${program} did not open its port. Its log ends:\n${readFileSync(logFile, "utf8").slice(-3000)}`);
    }
  };
  await start();
  const signal = (name: NodeJS.Signals) => void child.kill(name);
  return { port, start, kill, signal, restart: () => kill().then(start) };
}

function isOpen(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
