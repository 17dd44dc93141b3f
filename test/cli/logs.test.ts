import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { devCluster } from "../support/dev-cluster.ts";

const COUNT = 6000;

/** Each of the two workers logs 3 MB. */
const TOPOLOGY = `
import { bolt, spout, topology } from "shamal";

let sent = 0;
const numbers = spout({ outputs: ["n"], create: () => ({ next: (out) => void (sent < ${COUNT} && out.emit([sent++])) }) });
const say = bolt({ create: ({ log }) => ({ execute: ({ values }) => log.info(values[0] + " " + "x".repeat(1000)) }) });
export default topology("chatty", { config: { "topology.workers": 2 } })
  .spout("numbers", numbers)
  .bolt("say", { from: "numbers", grouping: { fields: ["n"] } }, say, { parallelism: 2 });
`;

const recordsIn = (stdout: string) =>
  stdout
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

test("logs follows every line of all workers through rolls, and searches the older files", async () => {
  const cluster = await devCluster({ "chatty.ts": TOPOLOGY }, { "shamal.supervisor.log.max.mb": 1 });
  expect(await cluster.run("submit chatty.ts")).toMatchObject({ status: 0 });
  const { output } = cluster.start(`logs chatty -f -n ${COUNT} --component say --json`);
  await expect.poll(() => output.stdout.split("\n").length).toBeGreaterThan(COUNT);
  const records = recordsIn(output.stdout);
  const numbers = records.map(({ message }) => Number.parseInt(message, 10)).sort((a, b) => a - b);
  expect(numbers).toEqual([...Array(COUNT).keys()]);
  expect(new Set(records.map(({ worker }) => worker)).size).toBe(2);
  const files = readdirSync(join(cluster.cwd, "storm-local/logs"), { recursive: true });
  expect(files.filter((path) => path.endsWith("worker.log.2"))).toHaveLength(2);

  const [found, misspelt] = await Promise.all(
    ["--search 1234", "--component sya"].map((flag) => cluster.run(`logs chatty ${flag}`)),
  );
  expect(found).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\S+ INFO {2}\[say:\d\] 1234 x+\n$/m) });
  expect(misspelt).toMatchObject({ status: 1, stderr: expect.stringContaining('Did you mean "say"?') });
});
