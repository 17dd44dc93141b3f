// The operations page's three machines, under a steady load. It needs no test runner, so the benchmark can use it.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as delay } from "node:timers/promises";
import { blocks } from "../../../docs/blocks.ts";
import { cliPath, projectDir } from "../../support/tools.ts";
import { fromPage, Machine, type Worker } from "./machine.ts";
import { addressOf, Network, type Result } from "./network.ts";
import { Sink } from "./sink.ts";

const AREA = join(projectDir, "test/integration/faults");
const NUMBERS = [1, 2, 3];
const WAIT_MS = 90_000;
const LOG_TAIL_LINES = 15;
/** The load's spout emits no faster. */
const MS_PER_NUMBER = 10;

/** What ZooKeeper holds. */
export interface Inspection {
  readonly leader?: string;
  readonly nimbuses: readonly string[];
  readonly supervisors: readonly string[];
  readonly seats: readonly object[];
}

export class Cluster {
  readonly sessionTimeoutMs: number;
  readonly folder = mkdtempSync(join(tmpdir(), "shamal-faults-"));
  readonly sink = new Sink(this.folder);
  machines: readonly Machine[] = [];
  network!: Network;

  constructor({ sessionTimeoutMs = 6000 } = {}) {
    this.sessionTimeoutMs = sessionTimeoutMs;
  }

  /** Resolves once the load flows. */
  async start(): Promise<void> {
    const { folder } = this;
    const secrets = join(folder, "etc/shamal");
    for (const each of [secrets, join(folder, ".storm")]) mkdirSync(each, { recursive: true });
    const makeSecrets = blocks("operations", "sh").find((script: string) => script.includes("openssl rand"));
    execFileSync("bash", ["-ec", makeSecrets as string], { cwd: secrets });
    writeFileSync(join(folder, ".storm/storm.yaml"), fromPage("yaml", 1, folder));
    const timeout = `storm.zookeeper.session.timeout: ${this.sessionTimeoutMs}\n`;
    this.network = await Network.create(NUMBERS.length, { HOME: folder });
    this.machines = NUMBERS.map((number) => new Machine(number, join(folder, `machine${number}`), secrets, timeout));
    await Promise.all(this.machines.map((machine) => machine.boot(this.network)));
    await this.whole();
    await this.shamal("submit", join(AREA, "load/topology.ts"), "-c", `load.out=${folder}`);
    await this.flows();
  }

  async stop(): Promise<void> {
    await Promise.all([...this.machines.map(({ host }) => host?.halt()), this.network?.desk.halt()]);
    rmSync(this.folder, { recursive: true, force: true });
  }

  machine(number: number): Machine {
    return this.machines[number - 1] as Machine;
  }

  workers(): Worker[] {
    return this.machines.flatMap((machine) => machine.workers());
  }

  /** Runs a command on the user's own machine. */
  tryShamal(...args: string[]): Promise<Result> {
    return this.network.desk.run([process.execPath, cliPath, ...args]);
  }

  async shamal(...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await this.tryShamal(...args);
    if (status !== 0) throw new Error(`shamal ${args.join(" ")}: ${stderr}\n${this.logTails()}`);
    return stdout;
  }

  inspect(): Promise<Inspection> {
    const config = join(this.machine(1).folder, "etc/shamal/storm.yaml");
    const command = ["timeout", "20", process.execPath, join(AREA, "support/inspect.mjs"), config];
    return this.until("an answer from ZooKeeper", async () => {
      const { status, stdout } = await this.network.desk.run(command);
      return status === 0 && JSON.parse(stdout);
    });
  }

  leader(): Promise<Machine> {
    return this.until("a leader", async () => {
      const { leader } = await this.inspect();
      return this.machines.find(({ number }) => addressOf(number) === leader);
    });
  }

  /** Waits until every daemon has joined. */
  async whole(): Promise<void> {
    for (const machine of this.machines) await this.until("a ZooKeeper", () => machine.zooKeeperMode());
    await this.until("every daemon", async () => {
      const { leader, nimbuses, supervisors } = await this.inspect();
      return leader !== undefined && nimbuses.length === 2 && supervisors.length === 3;
    });
  }

  /** Waits until so many more numbers are acked as take at least `forMs`. */
  async flows(forMs = 1000): Promise<void> {
    const latest = this.sink.arrivals().reduce((most, { number }) => Math.max(most, number), 0);
    await this.until("the load flowing", () => this.sink.acked > latest + forMs / MS_PER_NUMBER);
  }

  /** Waits for `check` to give something, and returns it. If the time runs out, the error holds the logs' ends. */
  async until<T>(awaited: string, check: () => T | false | undefined | Promise<T | false | undefined>): Promise<T> {
    const deadlineMs = performance.now() + WAIT_MS;
    while (performance.now() < deadlineMs) {
      const result = await check();
      if (result) return result;
      await delay(100);
    }
    throw new Error(`${WAIT_MS / 1000} s passed without ${awaited}.\n${this.logTails()}`);
  }

  logTails(): string {
    const tailOf = (path: string) => readFileSync(join(this.folder, path), "utf8").split("\n").slice(-LOG_TAIL_LINES);
    return readdirSync(this.folder, { recursive: true, encoding: "utf8" })
      .filter((path) => /(nimbus|supervisor|worker)\.log$/.test(path))
      .map((path) => `--- ${path}\n${tailOf(path).join("\n")}`)
      .join("\n");
  }
}
