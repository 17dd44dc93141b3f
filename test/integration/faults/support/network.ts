// Machines on a switch. Each has its own network and process ids, and nothing here can be reached from outside.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { text } from "node:stream/consumers";

/** A namespace's first process. When its input ends so does it, and the kernel kills all the others. */
const INIT = ["bash", "-c", "echo; read -r || true"];
const OWN_IDS = ["--net", "--pid", "--mount-proc", "--fork", "--kill-child"];
const DESK = 254;

export const addressOf = (number: number): string => `10.0.0.${number}`;
const macOf = (number: number): string => `02:00:00:00:00:${number.toString(16).padStart(2, "0")}`;

export interface Result {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export class Host {
  readonly #init: ChildProcess;
  readonly #ended: Promise<unknown>;
  readonly #env: NodeJS.ProcessEnv;

  static async boot([program = "", ...args]: readonly string[], env: NodeJS.ProcessEnv): Promise<Host> {
    const init = spawn(program, [...args, ...INIT], { stdio: ["pipe", "pipe", "inherit"] });
    const host = new Host(init, env);
    await Promise.race([once(init.stdout, "data"), host.#ended]);
    if (init.exitCode !== null) throw new Error("unshare could not make a machine's namespaces");
    return host;
  }

  private constructor(init: ChildProcess, env: NodeJS.ProcessEnv) {
    this.#init = init;
    this.#ended = once(init, "exit");
    // A developer's own storm.yaml and secret must not be read.
    this.#env = { ...process.env, STORM_HOME: undefined, STORM_CONF_DIR: undefined, SHAMAL_SECRET: undefined, ...env };
  }

  get pid(): number {
    return this.#init.pid as number;
  }

  async run(command: readonly string[]): Promise<Result> {
    const spaces = ["--user", "--net", "--mount", `--pid=/proc/${this.pid}/ns/pid_for_children`];
    const args = ["--target", String(this.pid), ...spaces, "--preserve-credentials", ...command];
    const child = spawn("nsenter", args, { env: this.#env, stdio: ["ignore", "pipe", "pipe"] });
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { status, stdout, stderr };
  }

  /** Runs a script with these arguments, and gives what it prints. */
  async bash(script: string, ...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await this.run(["bash", "-ec", script, "bash", ...args]);
    if (status !== 0) throw new Error(`${script} ${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  /** Gives the program's id on this host. */
  async launch(command: readonly string[], logFile: string): Promise<number> {
    return Number(await this.bash('log=$1; shift; "$@" >>"$log" 2>&1 </dev/null & echo $!', logFile, ...command));
  }

  async signal(pid: number, signal: string): Promise<void> {
    await this.bash('kill -s "$1" "$2"', signal, String(pid));
  }

  async has(pid: number): Promise<boolean> {
    return (await this.run(["test", "-e", `/proc/${pid}`])).status === 0;
  }

  /** Kills every process on it at once. */
  async halt(): Promise<void> {
    this.#init.stdin?.end();
    await this.#ended;
  }
}

export class Network {
  /** Holds the switch, and is where a user's commands run. */
  readonly desk: Host;
  readonly #size: number;
  #cables = 0;
  readonly #cableOf = new Map<number, string>();

  static async create(size: number, env: NodeJS.ProcessEnv): Promise<Network> {
    const desk = await Host.boot(["unshare", "--map-root-user", ...OWN_IDS], env);
    const network = new Network(desk, size);
    await desk.bash(`ip link add eth0 type bridge; ${network.#setUp(DESK)}`);
    return network;
  }

  private constructor(desk: Host, size: number) {
    this.desk = desk;
    this.#size = size;
  }

  async boot(number: number, env: NodeJS.ProcessEnv): Promise<Host> {
    const enter = ["nsenter", "--target", String(this.desk.pid), "--user", "--net", "--preserve-credentials"];
    const host = await Host.boot([...enter, "unshare", ...OWN_IDS], env);
    const cable = `cable${this.#cables++}`;
    this.#cableOf.set(number, cable);
    // Run outside the desk's process ids, among which the new host has none.
    const wire = spawn(enter[0] as string, [
      ...enter.slice(1),
      ...`ip link add ${cable} up type veth peer name eth0 netns ${host.pid}`.split(" "),
    ]);
    await once(wire, "exit");
    await host.bash(this.#setUp(number));
    await this.mend(number);
    return host;
  }

  /** Packets vanish both ways, and neither side is told. */
  async cut(number: number): Promise<void> {
    await this.desk.bash(`ip link set ${this.#cableOf.get(number)} nomaster`);
  }

  async mend(number: number): Promise<void> {
    await this.desk.bash(`ip link set ${this.#cableOf.get(number)} master eth0`);
  }

  /** Neighbours are fixed, since a failed ARP request would give a cut away. */
  #setUp(number: number): string {
    const others = [DESK, ...Array.from({ length: this.#size }, (_, index) => index + 1)].filter((n) => n !== number);
    return [
      "ip link set lo up",
      `ip link set eth0 address ${macOf(number)} up`,
      `ip address add ${addressOf(number)}/24 dev eth0`,
      ...others.map((other) => `ip neighbour add ${addressOf(other)} lladdr ${macOf(other)} dev eth0 nud permanent`),
    ].join("; ");
  }
}
