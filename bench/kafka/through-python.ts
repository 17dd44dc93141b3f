// Kafka to a Python function to Kafka, on Shamal and on Quix Streams.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { Broker } from "../../scripts/kafka/broker.ts";
import { JavaClient } from "../../scripts/kafka/java-client.ts";
import { bareVenvDir, cliPath, projectDir, quixPython } from "../../scripts/tools.ts";
import { HostProcess } from "../host-process.ts";
import { environment } from "../hosts.ts";
import type { BenchOptions } from "../options.ts";
import { markdownTable, median, spread } from "../report.ts";

const RECORDS = 1_000_000;
/** The clock starts once this many have arrived, so neither host's start counts. */
const WARMUP_RECORDS = 200_000;
const RECORDS_PER_SEND = 20_000;
const PARTITIONS = 4;
const TARGET = 1.5;
const PATIENCE_SECS = 300;
const HEADER = ["", "Shamal", "Quix Streams", "ratio", "target", ""];

const here = (name: string) => join(projectDir, "bench/kafka", name);

const COMMANDS = {
  Shamal: (brokers: string, sink: string) => [
    ...[process.execPath, cliPath, "run", here("topology.yaml")],
    ...["-c", `brokers=${brokers}`, "-c", `sink=${sink}`],
  ],
  Quix: (brokers: string, sink: string) => [quixPython, here("on_quix.py"), brokers, sink],
};
type Contender = keyof typeof COMMANDS;

/** Returns the table. It rejects if a host's output is not exactly what was due. */
export async function measureKafka({ rounds, withStorm: withPeer }: BenchOptions): Promise<string> {
  const broker = await Broker.start({ java: ["java"] });
  const java = new JavaClient(broker.address);
  const rates: Record<Contender, number[]> = { Shamal: [], Quix: [] };
  try {
    const checksum = await fill(java);
    for (let round = 1; round <= rounds; round++) {
      for (const name of withPeer ? (["Shamal", "Quix"] as const) : (["Shamal"] as const)) {
        const sink = `${name}-${round}`;
        const rate = await rateOf(name, broker.address, sink, java);
        if ((await java.checksum(sink)) !== checksum) throw new Error(`${name} wrote other records than were due`);
        rates[name].push(rate);
        console.error(`Round ${round}/${rounds}: Kafka, ${name}: ${Math.round(rate)} records/s`);
      }
    }
  } finally {
    java.close();
    await broker.remove();
  }
  const ratio = median(rates.Shamal) / median(rates.Quix);
  const verdict = [spread(rates.Quix), ratio.toFixed(2), `at least ${TARGET}`, ratio >= TARGET ? "met" : "missed"];
  const row = ["Kafka to Python to Kafka, records/s", spread(rates.Shamal), ...(withPeer ? verdict : [])];
  return markdownTable(HEADER, [row]);
}

/** Gives the checksum that the output must have. */
async function fill(java: JavaClient): Promise<number> {
  await java.create("visits", PARTITIONS);
  let checksum = 0;
  for (let from = 0; from < RECORDS; from += RECORDS_PER_SEND) {
    const records = Array.from({ length: RECORDS_PER_SEND }, (_, index) => {
      const n = from + index;
      const [user, section, ms] = [`user-${n % 5000}`, `section${n % 20}`, n % 1000];
      const visit = { id: n, user, path: `/${section}/page-${n % 997}`, status: 200, ms };
      checksum += crc32(user + JSON.stringify({ ...visit, section, slow: ms > 500 }));
      return { key: user, value: JSON.stringify(visit) };
    });
    await java.send("visits", records);
  }
  return checksum;
}

async function rateOf(name: Contender, brokers: string, sink: string, java: JavaClient): Promise<number> {
  await java.create(sink, PARTITIONS);
  const scratch = mkdtempSync(join(tmpdir(), "shamal-bench-"));
  // Quix keeps a folder of state in its working directory.
  const command = ["-C", scratch, ...COMMANDS[name](brokers, sink)];
  const host = new HostProcess(name, "env", command, environment({ venv: bareVenvDir }), join(scratch, "host.log"));
  const reach = async (wanted: number) => {
    let count = 0;
    const isReached = async () => {
      count = await java.count(sink);
      return count >= wanted;
    };
    await host.until(`${wanted} records`, isReached, PATIENCE_SECS);
    return { count, secs: performance.now() / 1000 };
  };
  try {
    const [first, last] = [await reach(WARMUP_RECORDS), await reach(RECORDS)];
    return (last.count - first.count) / (last.secs - first.secs);
  } finally {
    await host.kill();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
