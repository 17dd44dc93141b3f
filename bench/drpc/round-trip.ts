import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { stormHome } from "../../scripts/tools.ts";
import type { BenchOptions } from "../options.ts";
import { markdownTable, median, spread } from "../report.ts";
import { withShamalEcho } from "./on-shamal.ts";
import { drpcFile, withStormEcho } from "./on-storm.ts";

const TARGET_MS = 2;
const HEADER = ["DRPC round trip", "median, ms", "p99, ms", "Storm's median over it", "target", ""];
/** Storm's spout polls its server, and the benchmark's usual tuning parks it for 1 ms between polls. */
const EAGER = { "topology.spout.wait.park.microsec": 50, "topology.bolt.wait.park.microsec": 50 };

/** Times Storm's Java client against each host in turn, and returns the table. */
export async function measureDrpc({ rounds, warmupSecs, measureSecs, withStorm }: BenchOptions): Promise<string> {
  const client = (port: number) => [
    ...["-cp", join(stormHome, "lib/*"), drpcFile("RoundTrips.java")],
    ...[port, warmupSecs, measureSecs].map(String),
  ];
  const here = async (port: number) => (await promisify(execFile)("java", client(port))).stdout;
  const onStorm = (conf: object) => () =>
    withStormEcho(conf, async (cluster) => (await cluster.run(["java", ...client(3772)])).stdout);
  const hosts = {
    "Shamal, run": () => withShamalEcho("run", here),
    "Shamal, a server and a worker": () => withShamalEcho("dev-cluster", here),
    ...(withStorm && { "Storm, parking 1 ms": onStorm({}), "Storm, parking 50 µs": onStorm(EAGER) }),
  };
  const rows = Object.entries(hosts).map(([name, run]) => ({ name, run, p50: [] as number[], p99: [] as number[] }));
  for (let round = 1; round <= rounds; round++) {
    for (const { name, run, p50, p99 } of rows) {
      const printed = await run();
      const [, middle, high] = /^ms (\S+) (\S+)$/m.exec(printed) ?? [];
      if (middle === undefined) throw new Error(`${name}: the client gave no figures:\n${printed}`);
      for (const [all, value] of [
        [p50, middle],
        [p99, high],
      ] as const)
        all.push(Number(value));
      console.error(`Round ${round}/${rounds}: DRPC, ${name}: ${middle} ms at the median`);
    }
  }
  const stormMs = Math.min(...rows.filter(({ name }) => name.startsWith("Storm")).map(({ p50 }) => median(p50)));
  const cells = rows.map(({ name, p50, p99 }) => {
    const figures = [name, spread(p50), spread(p99)];
    if (name.startsWith("Storm")) return figures;
    const ratio = withStorm ? (stormMs / median(p50)).toFixed(1) : "";
    return [...figures, ratio, `under ${TARGET_MS} ms`, median(p50) < TARGET_MS ? "met" : "missed"];
  });
  return `${markdownTable(HEADER, cells)}\n\nOne call at a time, by Storm's Java client on loopback; the ratio is to Storm's better row`;
}
