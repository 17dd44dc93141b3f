import { Cluster } from "../../test/integration/faults/support/cluster.ts";
import { suffer } from "../../test/integration/faults/support/faults.ts";
import { type Pauses, SESSION_TIMEOUT_SECS, SHAMAL_ONLY } from "./faults.ts";
import { Flow } from "./flow.ts";

export async function* pausesOnShamal(scratch: string): Pauses {
  const cluster = new Cluster({ sessionTimeoutMs: 1000 * SESSION_TIMEOUT_SECS });
  try {
    await cluster.start();
    for (const fault of Object.keys(SHAMAL_ONLY) as (keyof typeof SHAMAL_ONLY)[]) {
      yield [fault, (await suffer(cluster, fault)) / 1000];
    }
    // The tests' load is TypeScript, so what is compared takes the workload that Storm gets.
    await cluster.shamal("kill", "load");
    const flow = new Flow(scratch);
    const settings = Object.entries(flow.config).flatMap(([key, value]) => ["-c", `${key}=${value}`]);
    await cluster.shamal("submit", flow.topology, "--resources", flow.resources, ...settings);
    yield* flow.pausesFromKills((pid, machine) => cluster.machine(machine).host.signal(pid, "KILL"));
  } finally {
    await cluster.stop();
  }
}
