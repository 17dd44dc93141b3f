// Real ZooKeeper, Nimbus and a supervisor. They listen on every interface, so they get a network with only loopback.
// Tests stay outside, where registries can be reached, and run each command that talks to Storm inside.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { cliPath, projectDir } from "../../support/tools.ts";
import { makeStormHome } from "./storm-home.ts";

const STORMCTL = join(projectDir, "bench/workloads/storm/stormctl");
const NAMESPACES = ["--map-root-user", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"];
const LOG_TAIL_LINES = 40;

export interface RunOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
}

/** Nimbus is at its default address, localhost:6627. */
export class Cluster {
  home = "";
  #daemons;
  #ended;

  /** Workers and their children inherit `supervisorEnv`. */
  async start({ supervisorEnv = {} } = {}) {
    this.home = makeStormHome();
    const variables = Object.entries(supervisorEnv).map(([name, value]) => `${name}=${value}`);
    const args = [...NAMESPACES, join(import.meta.dirname, "daemons.sh"), STORMCTL, ...variables];
    this.#daemons = spawn("unshare", args, {
      cwd: this.home,
      env: this.#stormEnv(),
      stdio: ["pipe", "pipe", "inherit"],
    });
    this.#ended = once(this.#daemons, "exit");
    await Promise.race([once(this.#daemons.stdout, "data"), this.#ended]);
    if (this.#daemons.exitCode !== null) throw new Error("unshare could not make the cluster's namespaces");
    await this.until("a leader", () => this.log("nimbus").includes("Accepting leadership"));
    await this.until("a supervisor", () => this.log("supervisor").includes("Starting supervisor with id"));
    await this.until("an answer from Nimbus", async () => (await this.shamal(["list"])).status === 0);
  }

  /** Ends the daemons, the workers and their children. */
  async stop() {
    this.#daemons?.stdin.end();
    await this.#ended;
    rmSync(this.home, { recursive: true, force: true });
  }

  /** Runs a program in the cluster's network. */
  async run(command: readonly string[], { cwd = this.home, env }: RunOptions = {}) {
    const enter = ["--target", String(this.#daemons.pid), "--user", "--net", "--preserve-credentials"];
    const child = spawn("nsenter", [...enter, ...command], {
      cwd,
      // A developer's own storm.yaml must not be read.
      env: { ...process.env, HOME: this.home, STORM_HOME: undefined, STORM_CONF_DIR: undefined, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { status, stdout, stderr };
  }

  shamal(args: readonly string[], options?: RunOptions) {
    return this.run([process.execPath, cliPath, ...args], options);
  }

  /** One of Storm's own commands, such as `ListTopologies`. Its log is on stdout too. */
  storm(command: string, ...args: string[]) {
    return this.run([STORMCTL, "command", command, ...args], { env: this.#stormEnv() });
  }

  /** Evaluates JavaScript in which `nimbus` is a connected client, and returns the result by way of JSON. */
  async evaluate(expression: string) {
    const script = `
      import { withNimbus } from ${JSON.stringify(pathToFileURL(join(projectDir, "dist/storm/nimbus/client.js")))};
      console.log(JSON.stringify((await withNimbus({}, async (nimbus) => (${expression}))) ?? null));`;
    const { status, stdout, stderr } = await this.run([process.execPath, "--input-type=module", "--eval", script]);
    if (status !== 0) throw new Error(stderr);
    return JSON.parse(stdout);
  }

  /** Waits for `check` to give something, and returns it. If the time runs out, the error holds the logs' ends. */
  async until(awaited: string, check: () => unknown, timeoutSecs = 120) {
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

  #logs() {
    const folder = join(this.home, "logs");
    return readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((path) => path.endsWith(".log"))
      .map((path) => ({ path, content: readFileSync(join(folder, path), "utf8") }));
  }

  #stormEnv() {
    // These JVMs live for a minute, so a quick start counts for more than top speed.
    const java = `-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Djava.io.tmpdir=${this.home}/tmp`;
    return { ...process.env, HOME: this.home, STORM_HOME: this.home, JAVA_TOOL_OPTIONS: java };
  }
}

/** Started and stopped by cluster.test.ts. */
export const cluster = new Cluster();
