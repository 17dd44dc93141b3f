// Real ZooKeeper, Nimbus and a supervisor. They listen on every interface, so they get a network with only loopback.
// Callers stay outside, where registries can be reached, and run each command that talks to Storm inside.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { cliPath, projectDir } from "../tools.ts";
import { makeStormHome } from "./storm-home.ts";

const STORMCTL = join(projectDir, "bench/workloads/storm/stormctl");
const DAEMONS = fileURLToPath(new URL("daemons.sh", import.meta.url));
const NAMESPACES = ["--map-root-user", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"];
const LOG_TAIL_LINES = 40;

export interface StartOptions {
  /** Added to storm.yaml. */
  readonly conf?: object;
  /** For every JVM. */
  readonly javaOptions?: string;
  /** What the daemons, and so the workers and their children, inherit. Default: this process's. */
  readonly env?: NodeJS.ProcessEnv;
  /** The same for the supervisor alone. */
  readonly supervisorEnv?: Readonly<Record<string, string>>;
}

export interface Outcome {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface RunOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
}

/** Nimbus is at its default address, localhost:6627. */
export class StormCluster {
  home = "";
  #daemons: ChildProcess | undefined;
  #ended: Promise<unknown> | undefined;
  #stormEnv: NodeJS.ProcessEnv = {};

  async start({
    conf = {},
    javaOptions = "",
    env = process.env,
    supervisorEnv = {},
  }: StartOptions = {}): Promise<void> {
    this.home = makeStormHome(conf);
    const java = `${javaOptions} -Djava.io.tmpdir=${this.home}/tmp`;
    this.#stormEnv = { ...env, HOME: this.home, STORM_HOME: this.home, JAVA_TOOL_OPTIONS: java };
    const variables = Object.entries(supervisorEnv).map(([name, value]) => `${name}=${value}`);
    const args = [...NAMESPACES, DAEMONS, STORMCTL, ...variables];
    const daemons = spawn("unshare", args, {
      cwd: this.home,
      env: this.#stormEnv,
      stdio: ["pipe", "pipe", "inherit"],
    });
    this.#daemons = daemons;
    this.#ended = once(daemons, "exit");
    await Promise.race([once(daemons.stdout, "data"), this.#ended]);
    if (daemons.exitCode !== null) throw new Error("unshare could not make the cluster's namespaces");
    await this.until("a leader", () => this.log("nimbus").includes("Accepting leadership"));
    await this.until("a supervisor", () => this.log("supervisor").includes("Starting supervisor with id"));
    await this.until("an answer from Nimbus", async () => (await this.shamal(["list"])).status === 0);
  }

  /** Ends the daemons, the workers and their children. */
  async stop(): Promise<void> {
    this.#daemons?.stdin?.end();
    await this.#ended;
    rmSync(this.home, { recursive: true, force: true });
  }

  /** Runs a program in the cluster's network. */
  async run(command: readonly string[], { cwd = this.home, env }: RunOptions = {}): Promise<Outcome> {
    const enter = ["--target", String(this.#daemons?.pid), "--user", "--net", "--preserve-credentials"];
    const child = spawn("nsenter", [...enter, ...command], {
      cwd,
      // A developer's own storm.yaml must not be read.
      env: { ...process.env, HOME: this.home, STORM_HOME: undefined, STORM_CONF_DIR: undefined, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { status, stdout, stderr };
  }

  shamal(args: readonly string[], options?: RunOptions): Promise<Outcome> {
    return this.run([process.execPath, cliPath, ...args], options);
  }

  stormctl(args: readonly string[], env?: NodeJS.ProcessEnv): Promise<Outcome> {
    return this.run([STORMCTL, ...args], { env: { ...this.#stormEnv, ...env } });
  }

  /** Sends SIGKILL to a process of the cluster, by the id that it has in there. */
  async kill(pid: number): Promise<void> {
    const { status, stderr } = await this.run([
      "nsenter",
      `--pid=/proc/${this.#daemons?.pid}/ns/pid_for_children`,
      "kill",
      "-KILL",
      String(pid),
    ]);
    if (status !== 0) throw new Error(stderr);
  }

  /** Waits for `check` to give something, and returns it. If the time runs out, the error holds the logs' ends. */
  async until<T>(awaited: string, check: () => T | Promise<T>, timeoutSecs = 120): Promise<T> {
    const deadline = performance.now() + 1000 * timeoutSecs;
    while (performance.now() < deadline) {
      const result = await check();
      if (result) return result;
      await delay(200);
    }
    throw new Error(`${timeoutSecs} s passed without ${awaited}.\n${this.logTails()}`);
  }

  /** The logs whose paths hold `part`: a daemon's name, a topology's, or "worker.log". */
  log(part: string): string {
    return this.#logs()
      .flatMap(({ path, content }) => (path.includes(part) ? [content] : []))
      .join("");
  }

  logTails(): string {
    return this.#logs()
      .map(({ path, content }) => `--- ${path}\n${content.split("\n").slice(-LOG_TAIL_LINES).join("\n")}`)
      .join("\n");
  }

  #logs(): { path: string; content: string }[] {
    const folder = join(this.home, "logs");
    return readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((path) => path.endsWith(".log"))
      .map((path) => ({ path, content: readFileSync(join(folder, path), "utf8") }));
  }
}
