import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { broken } from "./check.ts";
import { CommandRun } from "./command-run.ts";
import { FILES, filesFor, type SpoutEntry } from "./spout-topology.ts";

const POLL_MS = 20;

export function range(from: number, to: number): number[] {
  return Array.from({ length: to - from }, (_, index) => from + index);
}

/** Runs a spout's topology in a folder, time after time, and watches what comes out of it. */
export class SpoutTrial {
  run: CommandRun;
  readonly #folder: string;
  readonly #patienceMs: number;

  constructor(spout: SpoutEntry, folder: string, patienceMs: number) {
    this.#folder = folder;
    this.#patienceMs = patienceMs;
    for (const [name, text] of Object.entries(filesFor(spout))) writeFileSync(join(folder, name), text);
    this.run = this.start();
  }

  start(...flags: string[]): CommandRun {
    this.run = new CommandRun([FILES.topology, "--state-dir", "state", ...flags], this.#folder);
    return this.run;
  }

  /** The record with this number gets no verdict, until another is named. */
  hold(n: number | undefined): void {
    writeFileSync(join(this.#folder, FILES.held), String(n ?? ""));
  }

  hasHeld(n: number): boolean {
    return existsSync(join(this.#folder, `holding-${n}`));
  }

  linesOf(file: string): string[] {
    const path = join(this.#folder, file);
    return existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
  }

  missingBelow(end: number): number[] {
    const arrived = new Set(this.linesOf(FILES.arrived));
    return range(0, end).filter((n) => !arrived.has(String(n)));
  }

  /** Waits until there is no complaint. One that stays the same for too long, or outlasts the run, fails the check. */
  async until(complaintNow: () => string | undefined): Promise<void> {
    let [last, sinceMs] = ["", 0];
    for (let complaint = complaintNow(); complaint !== undefined; complaint = complaintNow()) {
      if (complaint !== last) [last, sinceMs] = [complaint, performance.now()];
      if (this.run.hasEnded) this.fail(`the run ended by itself, with the status ${this.run.status}`);
      if (performance.now() - sinceMs > this.#patienceMs) this.fail(complaint);
      await sleep(POLL_MS);
    }
  }

  ended(complaint: string): Promise<void> {
    return this.until(() => (this.run.hasEnded ? undefined : complaint));
  }

  fail(message: string): never {
    return broken(`${message}. The run's log ends:\n${this.run.log}`);
  }
}
