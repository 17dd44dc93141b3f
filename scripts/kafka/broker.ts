// A real Kafka broker in KRaft mode, on free loopback ports.
import { Buffer } from "node:buffer";
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { freePort } from "../../test/support/free-port.ts";
import { kafkaHome } from "../tools.ts";

const CLUSTER_ID = Buffer.from("shamal-for-tests").toString("base64url");

export type Command = readonly [program: string, ...args: string[]];

/** A JVM that starts soon, at some cost to its top speed. */
export const QUICK_JAVA: Command = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];
export const KAFKA_CLASS_PATH = ["-cp", join(kafkaHome, "lib/*")];

export interface BrokerOptions {
  /** The broker whose cluster to join. Without it, this one is the controller too. */
  readonly joining?: Broker;
  /** Further listeners, by the name of their security protocol. */
  readonly listeners?: readonly string[];
  readonly properties?: Readonly<Record<string, string | number | boolean>>;
  readonly formatArguments?: readonly string[];
  /** The command that starts its JVM. */
  readonly java?: Command;
}

export class Broker {
  readonly #folder = mkdtempSync(join(tmpdir(), "shamal-kafka-"));
  readonly #file = join(this.#folder, "server.properties");
  readonly #addresses = new Map<string, string>();
  #java = QUICK_JAVA;
  #process: ChildProcess | undefined;

  static async start(options: BrokerOptions = {}): Promise<Broker> {
    const broker = new Broker();
    await broker.#format(options);
    await broker.resume();
    return broker;
  }

  get address(): string {
    return this.addressOf("PLAINTEXT");
  }

  addressOf(listener: string): string {
    return this.#addresses.get(listener) as string;
  }

  /** Starts it on the data that it has. */
  async resume(): Promise<void> {
    const [program, ...jvm] = [...this.#java, "-Xmx512m", "-Dlog4j2.level=INFO", ...KAFKA_CLASS_PATH];
    const child = spawn(program, [...jvm, "kafka.Kafka", this.#file], { stdio: ["ignore", "pipe", "pipe"] });
    this.#process = child;
    let tail = "";
    await new Promise<void>((resolve, reject) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.on("data", (chunk) => {
          tail = tail.slice(-4000) + chunk;
          if (tail.includes("Kafka Server started")) resolve();
        });
      }
      child.on("error", reject).on("close", () => reject(new Error(`the broker did not start:\n${tail}`)));
    });
  }

  async stop(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    const child = this.#process;
    this.#process = undefined;
    if (child?.kill(signal)) await once(child, "close");
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  async #format({ joining, listeners = [], properties, formatArguments = [], java }: BrokerOptions): Promise<void> {
    this.#java = java ?? QUICK_JAVA;
    for (const name of ["PLAINTEXT", ...listeners, ...(joining ? [] : ["CONTROLLER"])]) {
      this.#addresses.set(name, `127.0.0.1:${await freePort()}`);
    }
    const settings = {
      "process.roles": joining ? "broker" : "broker,controller",
      "node.id": joining ? 2 : 1,
      listeners: [...this.#addresses].map(([name, address]) => `${name}://${address}`).join(","),
      "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL",
      "controller.listener.names": "CONTROLLER",
      "controller.quorum.voters": `1@${(joining ?? this).addressOf("CONTROLLER")}`,
      "log.dirs": join(this.#folder, "data"),
      "offsets.topic.replication.factor": 1,
      "offsets.topic.num.partitions": 1,
      "transaction.state.log.replication.factor": 1,
      "transaction.state.log.min.isr": 1,
      "transaction.state.log.num.partitions": 1,
      "group.initial.rebalance.delay.ms": 0,
      // A killed broker may register again only once its old session has lapsed.
      "broker.heartbeat.interval.ms": 500,
      "broker.session.timeout.ms": 4000,
      "log.cleaner.dedupe.buffer.size": 2 ** 22,
      "log.cleaner.backoff.ms": 200,
      ...properties,
    };
    const lines = Object.entries(settings).map(([key, value]) => `${key}=${value}\n`);
    writeFileSync(this.#file, lines.join(""));
    const format = ["kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", this.#file, ...formatArguments];
    await promisify(execFile)("java", [...QUICK_JAVA.slice(1), ...KAFKA_CLASS_PATH, ...format]);
  }
}
