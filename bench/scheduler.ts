// Times the placing of 10,000 tasks on 500 simulated supervisors. Run it with: npx jiti bench/scheduler.ts
import process from "node:process";
import { planRun } from "../src/placement/plan.ts";
import { schedule } from "../src/placement/schedule.ts";
import { machinesOf, specOf } from "../test/placement/fixtures.ts";

const machines = machinesOf(500, 4);
const spec = specOf(
  { "topology.workers": 2000, "topology.acker.executors": 0 },
  Array.from({ length: 40 }, () => [250]),
);
const [startMs, startCpu] = [performance.now(), process.cpuUsage()];
const [slots = []] = schedule([planRun(spec, machines, 2000).seats], machines);
const [ms, cpuMs] = [performance.now() - startMs, process.cpuUsage(startCpu).user / 1000].map(Math.round);
console.log(`10,000 tasks in ${slots.filter(Boolean).length} workers: ${ms} ms, and ${cpuMs} ms of CPU`);
