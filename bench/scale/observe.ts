// Runs chain.ts, and reads what it has done and used from outside.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bareVenvDir, projectDir } from "../../scripts/tools.ts";
import { HOSTS, workloadsDir } from "../hosts.ts";
import type { Progress, Shape } from "./chain.ts";

/** Of the host and its children. */
export interface Period {
  readonly secs: number;
  readonly tuples: number;
  readonly cpuSecs: number;
  /** At its end. */
  readonly megabytes: number;
}

const START_SECS = 60;

/** Gives `count` periods after the warm-up. It rejects if a tuple fails or the host ends. */
export async function observe(shape: Shape, warmupSecs: number, periodSecs: number, count = 1): Promise<Period[]> {
  const scratch = mkdtempSync(join(tmpdir(), "shamal-bench-"));
  const progressFile = join(scratch, "progress.jsonl");
  const host = await HOSTS.Shamal({
    topology: join(projectDir, "bench/scale/chain.ts"),
    resources: join(workloadsDir, "resources"),
    config: { "workload.shape": JSON.stringify(shape), "workload.out": progressFile },
    venv: bareVenvDir,
    scratch,
  });
  writeFileSync(progressFile, `${JSON.stringify({ acked: 0, failed: 0 })}\n`, { flag: "a" });
  const progress = (): Progress => JSON.parse(readFileSync(progressFile, "utf8").split("\n").at(-2) as string);
  const read = () => ({ secs: performance.now() / 1000, cpuSecs: host.cpuSecs(), ...progress() });
  try {
    const isUnderWay = () => host.childCount() > shape.bolts * shape.tasks && (!shape.bytes || progress().acked > 0);
    await host.until("starting", isUnderWay, START_SECS);
    await sleep(1000 * warmupSecs);
    const periods: Period[] = [];
    for (let from = read(); periods.length < count; ) {
      await host.until("finishing", () => performance.now() >= 1000 * (from.secs + periodSecs), 2 * periodSecs);
      const to = read();
      if (to.failed > 0) throw new Error(`${to.failed} tuples failed in ${JSON.stringify(shape)}`);
      const [secs, tuples, cpuSecs] = [to.secs - from.secs, to.acked - from.acked, to.cpuSecs - from.cpuSecs];
      periods.push({ secs, tuples, cpuSecs, megabytes: host.ownMegabytes() });
      from = to;
    }
    return periods;
  } finally {
    await host.kill();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
