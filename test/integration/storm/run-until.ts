import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { HOSTS } from "../../../bench/hosts.ts";
import { bareVenvDir } from "../support/tools.ts";

/** Runs a Flux file of this folder until `collect`, given the folder `test.out`, returns something. */
export async function runUntil(hostName, file, resources, collect) {
  const scratch = mkdtempSync(join(tmpdir(), "shamal-storm-"));
  const out = join(scratch, "out");
  mkdirSync(out);
  const topology = join(import.meta.dirname, file);
  const host = await HOSTS[hostName]({ topology, resources, scratch, venv: bareVenvDir, config: { "test.out": out } });
  try {
    await host.until("a complete record", () => collect(out) !== undefined, 80);
    return collect(out);
  } finally {
    await host.kill();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
