import { randomUUID } from "node:crypto";
import { linkSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { ExplainedError } from "../../engine/errors.ts";
import { isRunning, markOf, type ProcessMark } from "../../state/process-mark.ts";
import { encodeLocal, readLocal, writeLocal } from "./local-file.ts";
import { StateRegister } from "./state-register.ts";

/** A supervisor's part of `storm.local.dir`, which is locked until it is released or the process ends. */
export class Home {
  /** It outlasts the process, so that a restarted supervisor is the same one to Nimbus. */
  readonly id: string;
  /** Holds a folder for each release. */
  readonly code: string;
  /** Holds a folder for each port. */
  readonly workers: string;
  readonly register: StateRegister;
  readonly #lock: string;

  constructor(localDir: string) {
    const folder = join(localDir, "supervisor");
    this.code = join(folder, "stormdist");
    this.workers = join(folder, "workers");
    this.#lock = join(folder, "lock.json");
    for (const each of [this.code, this.workers]) mkdirSync(each, { recursive: true, mode: 0o700 });
    this.#take(localDir);
    this.register = new StateRegister(join(folder, "statehomes.json"));
    const idFile = join(folder, "id.json");
    this.id = readLocal<{ id: string }>(idFile)?.id ?? randomUUID();
    writeLocal(idFile, { id: this.id });
  }

  release(): void {
    rmSync(this.#lock, { force: true });
  }

  #take(localDir: string): void {
    const claim = `${this.#lock}.${process.pid}`;
    writeFileSync(claim, encodeLocal(markOf(process.pid) as ProcessMark));
    try {
      // A link fails if the name is taken, and never shows a half-written file.
      linkSync(claim, this.#lock);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      const holder = readLocal<ProcessMark>(this.#lock);
      if (holder && isRunning(holder)) {
        throw new ExplainedError(
          `another supervisor, process ${holder.pid}, is using ${localDir}. Stop it, or give this one its own storm.local.dir.`,
        );
      }
      this.release();
      this.#take(localDir);
    } finally {
      rmSync(claim, { force: true });
    }
  }
}
