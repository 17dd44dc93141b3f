import { cpSync } from "node:fs";
import { bareVenvDir, stockClientsDir } from "../../scripts/tools.ts";
import { startStormCluster } from "../hosts.ts";
import type { Pauses } from "./faults.ts";
import { Flow } from "./flow.ts";

export async function* pausesOnStorm(scratch: string): Pauses {
  const flow = new Flow(scratch);
  const { topology, resources, config } = flow;
  cpSync(stockClientsDir, resources, { recursive: true });
  const { cluster } = await startStormCluster({ topology, resources, config, venv: bareVenvDir, scratch });
  try {
    yield* flow.pausesFromKills((pid) => cluster.kill(pid));
  } catch (error) {
    throw new Error(`Storm: ${(error as Error).message}\n${cluster.logTails()}`);
  } finally {
    await cluster.stop();
  }
}
