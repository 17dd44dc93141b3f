import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { readBeat } from "../../../../src/worker/orders.ts";
import { blocks } from "../../../docs/blocks.ts";
import { cliPath } from "../../support/tools.ts";
import { addressOf, type Host, type Network } from "./network.ts";
import { zooKeeperCommand } from "./zookeeper.ts";

export type Daemon = "zookeeper" | "nimbus" | "supervisor";

export interface Worker {
  readonly machine: number;
  readonly port: number;
  readonly pid: number;
  readonly seat: number;
  readonly epoch: number;
  readonly state: string;
}

/** A config of the operations page, with its paths moved below `folder`. */
export function fromPage(language: string, index: number, folder: string): string {
  return (blocks("operations", language)[index] as string).replace(/\/(etc|var)\//g, (path) => folder + path);
}

/** One of the operations page's three machines. */
export class Machine {
  readonly number: number;
  readonly folder: string;
  readonly daemons: readonly Daemon[];
  host!: Host;
  readonly #pids = new Map<Daemon, number>();

  /** `secrets` is a folder to copy, and `moreConfig` is added to its storm.yaml. */
  constructor(number: number, folder: string, secrets: string, moreConfig: string) {
    this.number = number;
    this.folder = folder;
    this.daemons = number === 3 ? ["zookeeper", "supervisor"] : ["zookeeper", "nimbus", "supervisor"];
    for (const path of ["var/lib/zookeeper", "var/log"]) mkdirSync(join(folder, path), { recursive: true });
    cpSync(secrets, join(folder, "etc/shamal"), { recursive: true });
    writeFileSync(join(folder, "var/lib/zookeeper/myid"), `${number}\n`);
    writeFileSync(join(folder, "etc/zoo.cfg"), fromPage("properties", 0, folder));
    const config = fromPage("yaml", 0, folder).replace(/(?<=^storm.local.hostname: ).*/m, addressOf(number));
    writeFileSync(join(folder, "etc/shamal/storm.yaml"), config + moreConfig);
  }

  async boot(network: Network): Promise<void> {
    this.host = await network.boot(this.number, { HOME: this.folder, MACHINE: String(this.number) });
    for (const daemon of this.daemons) await this.start(daemon);
  }

  async start(daemon: Daemon): Promise<void> {
    const command =
      daemon === "zookeeper"
        ? zooKeeperCommand(join(this.folder, "etc/zoo.cfg"))
        : [process.execPath, cliPath, daemon, "--config", join(this.folder, "etc/shamal/storm.yaml")];
    this.#pids.set(daemon, await this.host.launch(command, this.#logOf(daemon)));
  }

  signal(daemon: Daemon, signal: string): Promise<void> {
    return this.host.signal(this.#pids.get(daemon) as number, signal);
  }

  runs(daemon: Daemon): Promise<boolean> {
    return this.host.has(this.#pids.get(daemon) as number);
  }

  log(daemon: Daemon): string {
    return readFileSync(this.#logOf(daemon), "utf8");
  }

  /** `leader` or `follower`, or undefined while it serves nobody. */
  async zooKeeperMode(): Promise<string | undefined> {
    const ask = "exec 3<>/dev/tcp/127.0.0.1/2181; echo srvr >&3; timeout 5 cat <&3";
    return /^Mode: (\w+)/m.exec((await this.host.run(["bash", "-c", ask])).stdout)?.[1];
  }

  /** Those that have given a beat, by the supervisor's own folder. */
  workers(): Worker[] {
    const folder = join(this.folder, "var/lib/shamal/supervisor/workers");
    return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
      const beat = readBeat(join(folder, name));
      if (!beat) return [];
      const { port, pid, seat, epoch, state } = beat;
      return [{ machine: this.number, port, pid, seat, epoch, state }];
    });
  }

  #logOf(daemon: Daemon): string {
    return join(this.folder, `var/log/${daemon}.log`);
  }
}
