// One machine, in namespaces of its own. Nimbus is bound to its outward address, and so needs the secret there.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import process from "node:process";
import { setTimeout as delay } from "node:timers/promises";
import { makeStormHome } from "../../../../scripts/storm-cluster/storm-home.ts";
import { Host } from "../../faults/support/network.ts";
import { zooKeeperCommand } from "../../faults/support/zookeeper.ts";
import { cliPath, projectDir, stormHome, streamparseVenvDir } from "../../support/tools.ts";

export const OUTWARD = "10.0.0.1";
export const SECRET = "the-secret-of-this-cluster";
const NAMESPACES = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"];

class Daemons {
  readonly folder = mkdtempSync(join(tmpdir(), "shamal-daemons-"));
  readonly secretFile = join(this.folder, "secret");
  readonly #stormHome = makeStormHome({});
  #host: Host;
  readonly #supervisors = new Map<string, { settings: string[]; pid?: number }>();

  async start() {
    const { folder } = this;
    const PATH = [join(folder, "bin"), process.env.PATH, join(streamparseVenvDir, "bin")].join(delimiter);
    this.#host = await Host.boot(NAMESPACES, { HOME: folder, PATH, LEIN_ROOT: "1" });
    await this.#host.bash(`ip link set lo up; ip address add ${OUTWARD}/32 dev lo`);
    writeFileSync(this.secretFile, SECRET);
    writeFileSync(join(folder, "zoo.cfg"), `clientPort=2181\ndataDir=${folder}/zookeeper\nadmin.enableServer=false\n`);
    await this.#host.launch(zooKeeperCommand(join(folder, "zoo.cfg")), join(folder, "zookeeper.out"));
    await this.#launch("nimbus", "nimbus", []);
    await this.addSupervisor(["web"]);
    await this.addSupervisor([]);
    await this.until("a leader", () => this.log("nimbus").includes("this Nimbus leads"));
  }

  async stop() {
    await this.#host?.halt();
    for (const folder of [this.folder, this.#stormHome]) rmSync(folder, { recursive: true, force: true });
  }

  addSupervisor(tags: string[]) {
    const first = 6700 + 10 * this.#supervisors.size;
    const settings = [
      `supervisor.slots.ports=[${first},${first + 1}]`,
      `shamal.supervisor.tags=${JSON.stringify(tags)}`,
    ];
    this.#supervisors.set(`supervisor${first}`, { settings });
    return this.restartSupervisor(`supervisor${first}`);
  }

  async restartSupervisor(name: string) {
    const supervisor = this.#supervisors.get(name);
    supervisor.pid = await this.#launch("supervisor", name, supervisor.settings);
    return supervisor.pid;
  }

  /** With its workers. */
  async stopSupervisor(name: string) {
    const { pid } = this.#supervisors.get(name);
    await this.#host.signal(pid, "INT");
    await this.until(`the end of ${name}`, async () => !(await this.#host.has(pid)));
  }

  run(command: readonly string[], cwd = this.folder) {
    return this.#host.run(["env", "-C", cwd, ...command]);
  }

  shamal(line: string, cwd?: string) {
    return this.run([process.execPath, cliPath, ...line.split(" ")], cwd);
  }

  /** Storm's Java client, by loopback. */
  stormctl(...args: string[]) {
    const env = [
      `STORM_HOME=${args[0] === "pack" ? stormHome : this.#stormHome}`,
      "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    ];
    return this.run([...env, join(projectDir, "bench/workloads/storm/stormctl"), ...args]);
  }

  /** A topology's status, tasks and workers, as `list` gives them. */
  async row(name: string) {
    const rows = (await this.shamal("list")).stdout.split("\n").map((line) => line.split(/ +/));
    return rows
      .find(([first]) => first === name)
      ?.slice(1, 4)
      .join(" ");
  }

  /** The logs whose paths hold `part`. */
  log(part: string): string {
    return readdirSync(this.folder, { recursive: true, encoding: "utf8" })
      .filter((path) => path.endsWith(".log") && path.includes(part))
      .map((path) => readFileSync(join(this.folder, path), "utf8"))
      .join("");
  }

  async until(awaited: string, check: () => unknown) {
    for (const deadline = performance.now() + 40_000; performance.now() < deadline; await delay(200)) {
      if (await check()) return;
    }
    throw new Error(
      `40 s passed without ${awaited}.\n${["nimbus", "supervisor"].map((part) => this.log(part).slice(-2500)).join("\n")}`,
    );
  }

  #launch(daemon: string, name: string, settings: string[]) {
    const all = [
      `storm.local.dir=${this.folder}/${name}`,
      `shamal.bind=${OUTWARD}`,
      `shamal.secret.file=${this.secretFile}`,
      ...settings,
    ];
    const command = [process.execPath, cliPath, daemon, ...all.flatMap((setting) => ["-c", setting])];
    return this.#host.launch(command, join(this.folder, `${name}.log`));
  }
}

/** Started and stopped by daemons.test.ts. */
export const daemons = new Daemons();
