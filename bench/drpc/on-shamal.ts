import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { cliPath } from "../../scripts/tools.ts";
import { freePort } from "../../test/support/free-port.ts";
import { drpcFile } from "./on-storm.ts";

const START_MS = 60_000;

/** Lends `use` the port on which "echo" is served: by `run` alone, or by `dev-cluster` and a worker. */
export async function withShamalEcho<T>(host: "run" | "dev-cluster", use: (port: number) => Promise<T>): Promise<T> {
  const [cwd, port] = [mkdtempSync(join(tmpdir(), "shamal-bench-")), await freePort()];
  const cluster = { "nimbus.thrift.port": await freePort(), "supervisor.slots.ports": [await freePort()] };
  const config = { "drpc.port": port, "drpc.http.port": -1, ...(host === "dev-cluster" && cluster) };
  writeFileSync(join(cwd, "storm.yaml"), JSON.stringify(config));
  const line = (...words: string[]) => [cliPath, ...words, "--config", "storm.yaml"];
  const succeed = async (...words: string[]) => {
    for (const endMs = performance.now() + START_MS; ; await delay(200)) {
      try {
        return await promisify(execFile)(process.execPath, line(...words), { cwd });
      } catch (error) {
        if (performance.now() > endMs) throw error;
      }
    }
  };
  const words = host === "run" ? ["run", drpcFile("echo.yaml")] : [host];
  const server: ChildProcess = spawn(process.execPath, line(...words), { cwd, stdio: "ignore" });
  const ended = once(server, "exit");
  try {
    if (host === "dev-cluster") await succeed("submit", drpcFile("echo.yaml"));
    await succeed("drpc-client", "echo", "up");
    return await use(port);
  } finally {
    server.kill();
    await ended;
    rmSync(cwd, { recursive: true, force: true });
  }
}
