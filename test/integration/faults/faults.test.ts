import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFailed, test } from "vitest";
import { Cluster } from "./support/cluster.ts";
import { FAULTS, suffer } from "./support/faults.ts";

const IN_CI = ["a worker killed", "a whole node cut off silently"];
const cluster = new Cluster();

beforeAll(() => cluster.start());
afterAll(() => cluster.stop());

test("[ci] the operations page's cluster uses every machine, and refuses a client without the secret", async () => {
  expect(cluster.workers().map(({ machine }) => machine)).toEqual([1, 2, 3]);
  const { status, stderr } = await cluster.tryShamal("list", "-c", "shamal.secret.file=null");
  expect([status, stderr]).toEqual([1, expect.stringContaining("secret")]);
});

for (const name of Object.keys(FAULTS)) {
  test(`${IN_CI.includes(name) ? "[ci] " : ""}nothing is lost with ${name}`, async () => {
    onTestFailed(() => console.log(cluster.logTails()));
    console.log(`${name}: the longest pause was ${await suffer(cluster, name)} ms`);
  });
}

test("a supervisor that is stopped by SIGINT ends its workers, which move", async () => {
  const machine = cluster.machine(cluster.workers()[0].machine);
  const pids = machine.workers().map(({ pid }) => pid);
  await machine.signal("supervisor", "INT");
  await cluster.until("its end", async () => !(await machine.runs("supervisor")));
  for (const pid of pids) expect(await machine.host.has(pid)).toBe(false);
  await cluster.flows();
  expect(cluster.sink.lost()).toEqual([]);
  await machine.start("supervisor");
});

test("[ci] a killed topology leaves no worker and no code behind", async () => {
  await cluster.shamal("kill", "load");
  const left = ({ folder }) =>
    ["workers", "stormdist"].flatMap((name) => readdirSync(join(folder, "var/lib/shamal/supervisor", name)));
  await cluster.until("empty folders", () => cluster.machines.flatMap(left).length === 0);
  for (const { host } of cluster.machines) {
    await expect.poll(() => host.bash("ps -e -o args=")).not.toMatch(/worker-main|relay\.py/);
  }
  expect(cluster.sink.lost()).toEqual([]);
});
