import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { basicBolt, run, topology } from "shamal";
import { expect, test } from "vitest";
import { shamal, startShamal } from "../cli/shamal.ts";
import { isAlive } from "../support/child-rig.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { listSpout } from "../support/simulation.ts";

/** A spout in one worker, and a Python bolt and a sink that each have a task in both. */
const FILES = {
  "relay.py": "import storm\nstorm.bolt(lambda n: n).run()",
  "t.ts": `
    import { appendFileSync, existsSync } from "node:fs";
    import { basicBolt, iterableSpout, shellBolt, topology } from "shamal";
    async function* numbers() {
      for (let n = 0; !existsSync("enough"); n++) yield [n];
    }
    export default (config) => topology("t", { config: { "topology.max.spout.pending": 50 } })
      .spout("s", iterableSpout({ outputs: ["n"], source: config.few ? () => [[0], [1], [2], [3]] : numbers, replayDelayMs: 1 }))
      .bolt("relay", { from: "s" }, shellBolt({ command: ["python3", "relay.py"], outputs: ["n"], build: ["sh", "-c", "echo >> builds"] }), { parallelism: 2 })
      .bolt("sink", { from: "relay" }, basicBolt({ create: (context) => ({
        execute({ values: [n] }) {
          if (config.abort) context.abort(new Error("no more"));
          appendFileSync("seen", n + " " + process.pid + "\\n");
        },
        cleanup: () => console.log("closed"),
      }) }), { parallelism: 2 });`,
};

function seenIn(folder) {
  const rows = readFileSync(join(folder, "seen"), "utf8")
    .match(/.+\n/g)
    .map((line) => line.split(" ").map(Number));
  return { numbers: new Set(rows.map(([n]) => n)), pids: new Set(rows.map(([, pid]) => pid)) };
}

const workerPids = ({ stderr }) =>
  [...stderr.matchAll(/worker (\d) is process (\d+)/g)].sort((a, b) => a[1] - b[1]).map((match) => Number(match[2]));
const childPids = ({ stderr }) => [...stderr.matchAll(/child (\d+) speaks/g)].map((match) => Number(match[1]));

async function startFlowing() {
  const running = startShamal("run t.ts --workers 2 --log-level debug", { ...FILES, seen: "0 0\n" });
  await expect.poll(() => seenIn(running.cwd).pids.size).toBe(3);
  return running;
}

test("a finite topology ends by itself, with one build, one log and one summary", async () => {
  const running = startShamal("run t.ts --workers 2 -c few=true", FILES);
  const { status, stdout, stderr } = await running.ended;
  expect([status, stdout], stderr).toEqual([0, "closed\nclosed\n"]);
  expect(stderr).toMatch(/relay +2 +4 +4 +4 +0 +0 +0\n/);
  expect([seenIn(running.cwd).numbers.size, readFileSync(join(running.cwd, "builds"), "utf8")]).toEqual([4, "\n"]);
});

test("a killed worker is replaced, Ctrl-C drains, and nothing is lost", async () => {
  const running = await startFlowing();
  process.kill(workerPids(running.output)[1], "SIGKILL");
  await expect.poll(() => seenIn(running.cwd).pids.size).toBe(4);
  running.signalGroup("SIGINT");
  const { status, stderr } = await running.ended;
  expect([status, stderr]).toEqual([0, expect.stringContaining("worker 2 was killed by SIGKILL; restarting")]);
  const { numbers } = seenIn(running.cwd);
  expect(numbers.size).toBe(Math.max(...numbers) + 1);
});

test("the death of a spout's worker is a loss", async () => {
  const running = await startFlowing();
  process.kill(workerPids(running.output)[0], "SIGKILL");
  await expect.poll(() => seenIn(running.cwd).pids.size).toBe(4);
  running.signalGroup("SIGINT");
  expect(await running.ended).toMatchObject({ status: 1, stderr: expect.stringContaining("lost: s: worker 1 died") });
});

test("workers and their children end with a command that is killed", async () => {
  const running = await startFlowing();
  const pids = [...workerPids(running.output), ...childPids(running.output)];
  running.child.kill("SIGKILL");
  expect(pids).toHaveLength(4);
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);
});

test.each([
  ["-c abort=true", {}, /error: sink \(task \d\) stopped the run: .*no more/],
  ["", { "relay.py": "import absent" }, /error: relay \(task \d\) could not start.*No module named 'absent'/s],
  [
    "",
    { "t.ts": FILES["t.ts"].replaceAll('"sink"', '"sink" + process.pid') },
    /worker \d could not start: .*has changed since the run began/,
  ],
])("an error in one worker ends the run: %#", async (flags, files, message) => {
  expect(await shamal(`run t.ts --workers 2 ${flags}`, { ...FILES, ...files })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(message),
  });
});

test("a packaged jar runs on workers, and so does run() of a file", async () => {
  const folder = scratchFolder(FILES);
  await shamal("package t.ts -c few=true", folder);
  expect(await shamal("jar t.jar --workers 2", folder)).toMatchObject({ status: 0, stdout: "closed\nclosed\n" });
  const logs = [];
  const file = join(scratchFolder({ "t.yaml": YAML }), "t.yaml");
  const { clean } = await run(file, { config: { "topology.workers": 2 }, log: (record) => logs.push(record) });
  expect([clean, logs.find(({ level }) => level === "info")]).toEqual([
    true,
    { level: "info", component: "log", task: 3, message: expect.stringContaining('["hi"]') },
  ]);
});

const YAML = `
spouts: [{ id: s, command: echo hi, lines: text, outputs: [line] }]
bolts: [{ id: log, builtin: log }]
streams: [{ from: s, to: log }]`;

test("a topology that has no file runs in this process, and says so", async () => {
  const logs = [];
  const built = topology("t")
    .spout("s", listSpout([[1]]))
    .bolt("b", { from: "s" }, basicBolt({ create: () => ({ execute() {} }) }));
  await run(built, { config: { "topology.workers": 2 }, log: ({ message }) => logs.push(message) });
  expect(logs).toEqual([expect.stringContaining("topology.workers has no effect")]);
});
