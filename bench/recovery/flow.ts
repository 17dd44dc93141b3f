import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { workloadsDir } from "../hosts.ts";
import type { Pauses } from "./faults.ts";

/** The flow has resumed once this long has passed with no gap above `MAX_GAP_SECS`. */
const STEADY_SECS = 2;
const MAX_GAP_SECS = 0.5;
const PATIENCE_SECS = 90;
const POLL_MS = 200;

/** The steady workload, and what its sink has seen. */
export class Flow {
  readonly topology = join(workloadsDir, "steady.yaml");
  readonly resources: string;
  readonly config: Readonly<Record<string, string>>;
  readonly #out: string;

  constructor(scratch: string) {
    this.resources = join(scratch, "resources");
    this.#out = join(scratch, "out");
    this.config = { "workload.out": this.#out };
    cpSync(join(workloadsDir, "resources"), this.resources, { recursive: true });
    mkdirSync(this.#out);
    writeFileSync(join(this.#out, "arrivals"), "");
  }

  /** Kills the relay's child, and then its worker. `machine` is the variable MACHINE of that process, or 0. */
  async *pausesFromKills(kill: (pid: number, machine: number) => Promise<void>): Pauses {
    await this.#untilSteady();
    for (const victim of ["child", "worker"] as const) {
      const relay = JSON.parse(readFileSync(join(this.#out, "relay.json"), "utf8"));
      const startSecs = nowSecs();
      await kill(relay[victim], relay.machine);
      await this.#untilSteady();
      yield [`a ${victim} killed`, this.#longestGapSince(startSecs)];
    }
  }

  async #untilSteady(): Promise<void> {
    const startSecs = nowSecs();
    do {
      if (nowSecs() - startSecs > PATIENCE_SECS) throw new Error(`no steady flow within ${PATIENCE_SECS} s`);
      await delay(POLL_MS);
    } while (nowSecs() - startSecs < STEADY_SECS || this.#longestGapSince(nowSecs() - STEADY_SECS) > MAX_GAP_SECS);
  }

  #longestGapSince(startSecs: number): number {
    const endSecs = nowSecs();
    const arrivals = readFileSync(join(this.#out, "arrivals"), "utf8").split("\n").map(Number);
    const times = [...arrivals.filter((time) => time > startSecs).sort((a, b) => a - b), endSecs];
    return times.reduce((longest, time, at) => Math.max(longest, time - (times[at - 1] ?? startSecs)), 0);
  }
}

function nowSecs(): number {
  return Date.now() / 1000;
}
