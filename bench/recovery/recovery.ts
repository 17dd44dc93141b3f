import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { markdownTable } from "../report.ts";
import { COMPARED, type Fault, type Pauses, SESSION_TIMEOUT_SECS, SHAMAL_ONLY } from "./faults.ts";
import { pausesOnShamal } from "./on-shamal.ts";
import { pausesOnStorm } from "./on-storm.ts";

const HEADER = ["Pause in the flow after", "Shamal, s", "Storm, s", "target", ""];

/** Causes each fault once, on one host after the other, and returns the table of pauses. */
export async function measureRecovery(withStorm: boolean): Promise<string> {
  const storm = withStorm ? await collect("Storm", pausesOnStorm) : undefined;
  const shamal = await collect("Shamal", pausesOnShamal);
  const rows = (Object.entries({ ...COMPARED, ...SHAMAL_ONLY }) as [Fault, number][]).map(([fault, target]) => {
    const secs = shamal.get(fault) ?? NaN;
    const verdict = secs <= target ? "met" : "missed";
    return [fault, secs.toFixed(2), storm?.get(fault)?.toFixed(2) ?? "", `at most ${target}`, verdict];
  });
  return `${markdownTable(HEADER, rows)}\n\nEach fault once; Shamal's ZooKeeper timeout is ${SESSION_TIMEOUT_SECS} s`;
}

async function collect(host: string, pausesIn: (scratch: string) => Pauses): Promise<Map<Fault, number>> {
  const scratch = mkdtempSync(join(tmpdir(), "shamal-bench-"));
  const pauses = new Map<Fault, number>();
  try {
    for await (const [fault, secs] of pausesIn(scratch)) {
      pauses.set(fault, secs);
      console.error(`${host}, ${fault}: ${secs.toFixed(2)} s`);
    }
    return pauses;
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
