import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { KAFKA_CLASS_PATH, QUICK_JAVA } from "./broker.ts";

/** Text, or the values of bytes. */
type Payload = string | readonly number[] | null;
type Settings = Readonly<Record<string, string | number | boolean>>;

export interface SentRecord {
  readonly key?: Payload;
  readonly value: Payload;
  readonly partition?: number;
  readonly timestamp?: number;
  readonly headers?: Readonly<Record<string, Payload>>;
}

export interface Sending {
  /** The producer's. Calls with the same config share one. */
  readonly config?: Settings;
  /** Whether to begin a transaction first, and how to end it afterwards. */
  readonly begin?: boolean;
  readonly end?: "commit" | "abort";
}

type Row = [partition: number, offset: number, key: string | null, value: string | null, Record<string, string>];

/** Drives JavaClient.java. */
export class JavaClient {
  readonly #child;
  readonly #answers: AsyncIterator<string>;

  constructor(brokers: string, java = QUICK_JAVA) {
    const source = fileURLToPath(new URL("JavaClient.java", import.meta.url));
    const [program, ...jvm] = [...java, "-Xmx512m", "-Dlog4j2.level=OFF", ...KAFKA_CLASS_PATH];
    this.#child = spawn(program, [...jvm, source, brokers], { stdio: ["pipe", "pipe", "inherit"] });
    this.#answers = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
  }

  create(topic: string, partitions = 1, config: Settings = {}, replicas = 1): Promise<void> {
    return this.#call({ do: "create", topic, partitions, config, replicas });
  }

  grow(topic: string, partitions: number): Promise<void> {
    return this.#call({ do: "grow", topic, partitions });
  }

  /** Deletes what comes before `offset` in the first partition. */
  trim(topic: string, offset: number): Promise<void> {
    return this.#call({ do: "trim", topic, offset });
  }

  /** By `topic-partition`. */
  offsets(group: string): Promise<Record<string, number>> {
    return this.#call({ do: "offsets", group });
  }

  send(topic: string, records: readonly SentRecord[], how: Sending = {}): Promise<void> {
    return this.#call({ do: "send", topic, records, ...how });
  }

  /** The committed records that the topic has now. */
  async read(topic: string) {
    const rows = await this.#call<Row[]>({ do: "read", topic });
    return rows.map(([partition, offset, key, value, headers]) => ({ partition, offset, key, value, headers }));
  }

  /** The sum of the partitions' end offsets. */
  count(topic: string): Promise<number> {
    return this.#call({ do: "count", topic });
  }

  /** The sum of the CRC-32 of each record's key and value. */
  checksum(topic: string): Promise<number> {
    return this.#call({ do: "checksum", topic });
  }

  close(): void {
    this.#child.kill("SIGKILL");
  }

  async #call<T>(call: object): Promise<T> {
    this.#child.stdin.write(`${JSON.stringify(call)}\n`);
    const { done, value } = await this.#answers.next();
    const { result, error } = done ? { result: undefined, error: "the Java client has ended" } : JSON.parse(value);
    if (error) throw new Error(error);
    return result;
  }
}
