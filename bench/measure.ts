import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { HOSTS, workloadsDir } from "./hosts.ts";
import type { Trial } from "./trials.ts";

export interface Timing {
  readonly warmupSecs: number;
  readonly measureSecs: number;
}

/** A figure that the workload does not give is NaN. */
export interface Figures {
  readonly linesPerSec: number;
  readonly p99Ms: number;
  readonly firstAckSecs: number;
  readonly peakMegabytes: number;
}

/** What a workload's spout writes. */
interface Result {
  readonly counts_ok: boolean;
  readonly lines_per_sec: number;
  readonly first_ack_epoch?: number | null;
  readonly p99_ms?: number;
}

/** Covers starting and draining, and the whole of a finite input. */
const ALLOWANCE_SECS = 300;

/** Runs a trial until its result appears. Rejects if the workload's own check of the counts fails. */
export async function measure(trial: Trial, timing: Timing): Promise<Figures> {
  const scratch = mkdtempSync(join(tmpdir(), "shamal-bench-"));
  try {
    return await measureIn(scratch, trial, timing);
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function measureIn(scratch: string, trial: Trial, { warmupSecs, measureSecs }: Timing): Promise<Figures> {
  const resources = join(scratch, "resources");
  cpSync(join(workloadsDir, "resources"), resources, { recursive: true });
  if (trial.client) cpSync(trial.client, resources, { recursive: true });
  const out = join(scratch, "out");
  mkdirSync(out);
  const resultFile = join(out, "result.json");
  const timed = !("workload.lines" in trial.config);
  const window = timed && { "workload.warmup.secs": warmupSecs, "workload.measure.secs": measureSecs };
  const config = { ...trial.config, ...window, "workload.out": out };

  const host = await HOSTS[trial.host]({ ...trial, config, resources, scratch });
  try {
    let heaviest = 0;
    const hasResult = () => {
      if (trial.weighsAll) heaviest = Math.max(heaviest, host.ownMegabytes());
      return existsSync(resultFile);
    };
    await host.until("a result", hasResult, warmupSecs + measureSecs + ALLOWANCE_SECS);
    const result: Result = JSON.parse(readFileSync(resultFile, "utf8"));
    if (!result.counts_ok) throw new Error(`${trial.host}, ${trial.name}: wrong counts: ${JSON.stringify(result)}`);
    return {
      linesPerSec: result.lines_per_sec,
      p99Ms: result.p99_ms ?? NaN,
      firstAckSecs: (result.first_ack_epoch ?? NaN) - host.startedEpochSecs,
      // With several workers, the process that was started runs no task.
      peakMegabytes: "topology.workers" in trial.config ? NaN : heaviest || host.peakMegabytes(),
    };
  } finally {
    await host.kill();
  }
}
