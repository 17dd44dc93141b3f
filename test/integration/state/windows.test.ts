import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, onTestFinished, test } from "vitest";
import { COMMAND, shamal, start, startShamal } from "../../cli/shamal.ts";
import { freePort } from "../../support/free-port.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";

const jsonLines = (items) => items.map((item) => `${JSON.stringify(item)}\n`).join("");

/** A line that a kill has cut short is left out. */
function linesOf(folder, name) {
  const text = existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : "";
  return text.split("\n").flatMap((line) => (/^\{"\w+":(?!.*\{"start").*\}$/.test(line) ? [JSON.parse(line)] : []));
}

const topologyOf = (windowBolt) => `
name: counts
config: { topology.max.spout.pending: 200, input: in }
spouts:
  - id: events
    builtin: file
    config: { shamal.placement.hosts: [127.0.0.1] }
    options: { path: "\${input}", format: json, fields: [key, at], resume: true }
bolts:
  - id: count
    parallelism: TASKS
${windowBolt}
  - { id: out, builtin: file, options: { path: "\${folder}/out" } }
  - { id: late, builtin: file, options: { path: "\${folder}/late" } }
streams:
  - { from: events, to: count, grouping: { fields: [key] } }
  - { from: count, to: out }
  - { from: count, stream: late, to: late }
`;
const WINDOW = "length: 1000s, key: key, time: { field: at, format: seconds, lag: 5s }";
const BUILT_IN = topologyOf(`    window: { ${WINDOW}, aggregate: { count: count } }`);
const byChild = (command) =>
  topologyOf(`    window: { ${WINDOW} }\n    command: ${command}\n    outputs: [start, key, count]`);

/** The topology with each parallelism, as `1.yaml` to `4.yaml`. */
const byTasks = (yaml) => Object.fromEntries([1, 2, 3, 4].map((n) => [`${n}.yaml`, yaml.replace("TASKS", n)]));

const SCRIPTS = {
  "count.py": "import storm\nstorm.bolt(lambda start, key, tuples: (start, key, len(tuples))).run()\n",
  "count.rb":
    'require "./storm"\nStorm.bolt { |start:, key:, tuples:| emit(start: start, key: key, count: tuples.size) }\n',
  "count.cjs": 'require("./storm").bolt(({ start, key, tuples }) => ({ start, key, count: tuples.length }));\n',
};

/** Each window of each of 7 keys holds 100 events. */
const eventsOf = (windows) =>
  Array.from({ length: 700 * windows }, (_, index) => ({ key: index % 7, at: Math.floor(index / 7) * 10 }));
const idOf = (key, ms) => `${key} ${Math.floor(ms / 1e6)}`;
const countsIn = (folder) =>
  linesOf(folder, "out").map(({ key, start, count }) => [idOf(key, Date.parse(start)), count]);

function expectExact(folder, windows) {
  const counts = countsIn(folder);
  expect([counts.length, new Map(counts).size]).toEqual([7 * windows, 7 * windows]);
  expect(counts.filter(([, count]) => count !== 100)).toEqual([]);
}

async function succeeds(ending) {
  const { status, stderr } = await ending;
  expect(status, stderr).toBe(0);
}

/** Starts a run, and resolves once it has written a further result. */
async function underWay(folder, args) {
  const before = countsIn(folder).length;
  const run = startShamal(`run ${args} -c folder=.`, folder);
  await expect.poll(() => countsIn(folder).length > before || run.output.stderr, { interval: 5 }).toBe(true);
  return run;
}

test.each([
  ["[ci] Python", "python3 count.py"],
  ["Ruby", "ruby count.rb"],
  ["JavaScript", "node count.cjs"],
])("%s is a window function, over two workers", async (_language, command) => {
  const folder = scratchFolder({ ...SCRIPTS, ...byTasks(byChild(command)), in: jsonLines(eventsOf(3)) });
  await succeeds(shamal("run 2.yaml -c folder=. --workers 2", folder));
  expectExact(folder, 3);
});

test("a window is given again to a child that died with it", async () => {
  const script = `import os, storm
def count(start, key, tuples):
    if not os.path.exists("died"):
        open("died", "w").close()
        os.kill(os.getpid(), 9)
    return start, key, len(tuples)
storm.bolt(count).run()
`;
  const folder = scratchFolder({
    "count.py": script,
    ...byTasks(byChild("python3 count.py")),
    in: jsonLines(eventsOf(1)),
  });
  const { status } = await shamal("run 1.yaml -c folder=.", folder);
  expect([status, existsSync(join(folder, "died"))]).toEqual([0, true]);
  expectExact(folder, 1);
});

test("[ci] counts are exact across drains, with other workers and another parallelism each time", async () => {
  const folder = scratchFolder({ ...byTasks(BUILT_IN), in: jsonLines(eventsOf(60)) });
  for (const args of ["3.yaml --workers 2", "1.yaml"]) {
    const run = await underWay(folder, args);
    run.child.kill("SIGTERM");
    await succeeds(run.ended);
  }
  expect(countsIn(folder).length).toBeLessThan(7 * 60);
  await succeeds(shamal("run 4.yaml -c folder=.", folder));
  expectExact(folder, 60);
});

test.each([
  ["an aggregate", BUILT_IN],
  ["a Python function", byChild("python3 count.py")],
])("no count of %s is short after SIGKILLs of the whole process", async (_what, yaml) => {
  const folder = scratchFolder({ ...SCRIPTS, ...byTasks(yaml), in: jsonLines(eventsOf(100)) });
  for (const tasks of [2, 1, 3, 2, 4]) {
    const run = await underWay(folder, `${tasks}.yaml`);
    run.child.kill("SIGKILL");
    expect((await run.ended).status).toBe(null);
  }
  await succeeds(shamal("run 2.yaml -c folder=.", folder));
  expect(new Map(countsIn(folder).filter(([, count]) => count >= 100)).size).toBe(7 * 100);
});

test("after SIGKILLs of a worker, every tuple is in its window or on the late stream", async () => {
  const folder = scratchFolder({ ...byTasks(BUILT_IN), in: jsonLines(eventsOf(150)) });
  const run = await underWay(folder, "4.yaml --workers 2 --log-level debug");
  // The first worker has the spout, whose death is reported as a loss.
  const pids = () => [...run.output.stderr.matchAll(/worker 2 is process (\d+)/g)].map(([, pid]) => Number(pid));
  for (let kills = 1; kills <= 3; kills++) {
    process.kill(pids().at(-1), "SIGKILL");
    await expect.poll(() => pids().length).toBe(kills + 1);
    const before = countsIn(folder).length;
    await expect.poll(() => countsIn(folder).length, { interval: 5 }).toBeGreaterThan(before + 50);
  }
  await succeeds(run.ended);
  const totals = new Map(countsIn(folder).sort(([, a], [, b]) => a - b));
  for (const { tuple } of linesOf(folder, "late")) {
    const id = idOf(tuple.key, tuple.at * 1000);
    totals.set(id, (totals.get(id) ?? 0) + 1);
  }
  expect([...totals.values()].filter((count) => count >= 100)).toHaveLength(7 * 150);
});

test("on a cluster, open windows are kept across replaces that change the parallelism", async () => {
  const ports = [await freePort(), await freePort()];
  const config = `nimbus.thrift.port: ${await freePort()}\nsupervisor.slots.ports: [${ports}]\n`;
  const events = eventsOf(4);
  // Each part ends just past a window, so the results of that window show that all of it has been read.
  const parts = { a: events.slice(0, 714), b: events.slice(714, 1414), c: events.slice(1414, 2114) };
  const data = scratchFolder(Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, jsonLines(part)])));
  const project = scratchFolder({ "count.py": SCRIPTS["count.py"], ...byTasks(byChild("python3 count.py")) });
  const cluster = startShamal("dev-cluster --config storm.yaml", { "storm.yaml": config });
  onTestFinished(async () => void (cluster.child.kill() && (await cluster.ended)));
  await expect.poll(() => cluster.output.stderr).toContain("this Nimbus leads");
  const command = async (...args) => {
    const { ended } = start([...COMMAND, ...args, "--config", join(cluster.cwd, "storm.yaml")], project);
    await succeeds(ended);
  };
  for (const [index, name] of Object.keys(parts).entries()) {
    const settings = [`folder=${data}`, `input=${join(data, name)}`, "topology.workers=2"];
    await command(
      "submit",
      `${3 - index}.yaml`,
      ...settings.flatMap((each) => ["-c", each]),
      ...(index > 0 ? ["--replace"] : []),
    );
    await expect.poll(() => countsIn(data).length).toBe(7 * (index + 1));
  }
  expectExact(data, 3);
});
