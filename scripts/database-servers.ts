// PostgreSQL and MongoDB on free loopback ports, for tests and benchmarks. Each keeps what it has confirmed through a crash.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import pg from "pg";
import { startServer } from "./server-process.ts";
import { mongodPath, postgresBinDir } from "./tools.ts";

const PATIENCE_MS = 60_000;

/** PostgreSQL will not run as root, so root is given another name in a user namespace. */
export function postgresCommand(program: string, isRoot = process.getuid?.() === 0): [string, ...string[]] {
  const path = join(postgresBinDir, program);
  return isRoot ? ["unshare", "--map-user=nobody", path] : [path];
}

export const INITDB_ARGS = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"];
export const POSTGRES_ARGS = ["--unix_socket_directories=", "--jit=off"];

/** Runs one statement on a connection of its own, and gives its rows as lists. */
export async function askPostgres(url: string, text: string, ...values: unknown[]): Promise<unknown[][]> {
  const client = new pg.Client(url).on("error", () => {});
  try {
    await client.connect();
    return (await client.query({ text, values, rowMode: "array" })).rows;
  } finally {
    await client.end();
  }
}

async function until(check: () => unknown): Promise<void> {
  for (const deadline = performance.now() + PATIENCE_MS; !(await check()); await delay(20)) {
    if (performance.now() > deadline) throw new Error(`PostgreSQL has not reached this in time: ${check}`);
  }
}

export async function startPostgresIn(folder: string, extra: readonly string[] = []) {
  const [initdb, ...initArgs] = postgresCommand("initdb");
  execFileSync(initdb, [...initArgs, ...INITDB_ARGS, "data"], { cwd: folder, stdio: "pipe" });
  const [program, ...args] = postgresCommand("postgres");
  const server = await startServer(program, folder, (port) => [
    ...[...args, "-D", "data", "-h", "127.0.0.1", "-p", port, ...POSTGRES_ARGS, ...extra],
  ]);
  const url = `postgresql://postgres@127.0.0.1:${server.port}/postgres`;
  const ready = () => until(() => askPostgres(url, "SELECT 1").catch(() => false));
  const start = () => server.start().then(ready);
  /** Like SIGKILL it leaves a crash to recover from, but no child lives on. */
  const kill = async () => {
    server.signal("SIGQUIT");
    await until(() => !existsSync(join(folder, "data/postmaster.pid")));
    await server.kill();
  };
  await ready();
  return { port: server.port, url, start, kill, restart: () => kill().then(start) };
}

export const MONGOD_ARGS = ["--nounixsocket", "--wiredTigerCacheSizeGB", "0.25", "--quiet"];

export async function startMongoIn(folder: string, extra: readonly string[] = []) {
  const server = await startServer(mongodPath, folder, (port) => [
    ...["--dbpath", ".", "--bind_ip", "127.0.0.1", "--port", port, ...MONGOD_ARGS, ...extra],
  ]);
  return { ...server, url: `mongodb://127.0.0.1:${server.port}/test` };
}
