import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { measure } from "../../../bench/measure.ts";
import { observe } from "../../../bench/scale/observe.ts";
import { TRIALS } from "../../../bench/trials.ts";
import { installTools } from "../../../scripts/tools.ts";
import { projectDir } from "../support/tools.ts";

const briefly = { warmupSecs: 0, measureSecs: 2 };
const finite = { ...TRIALS.shamalOneTimes, name: "a finite input", config: { "workload.lines": 12_345 } };
const bench = (...args) => spawnSync("npx", ["jiti", "bench/main.ts", ...args], { cwd: projectDir, encoding: "utf8" });

// `measure` rejects unless the workload's own check of every count passes.
test.each([
  TRIALS.shamalAdapter,
  TRIALS.shamalRuby,
  TRIALS.shamalJavaScript,
  TRIALS.shamalStock,
  TRIALS.shamalPystorm,
  TRIALS.shamalPystormBatched,
  TRIALS.shamalNative,
  finite,
])("the counts are right with $name", async (trial) => {
  const figures = await measure(trial, briefly);
  expect(figures.linesPerSec).toBeGreaterThan(0);
  expect(figures.peakMegabytes).toBeGreaterThan(0);
});

test.each([TRIALS.bytewax, TRIALS.plainLoop, TRIALS.denoAdapter])("the counts are right with $name", async (trial) => {
  installTools("python", ...(trial.tools ?? []));
  expect((await measure(trial, briefly)).linesPerSec).toBeGreaterThan(0);
});

test("a chain's tuples, CPU and memory are observed", async () => {
  const [period] = await observe({ bytes: 10_000, bolts: 2, tasks: 2 }, 0, 1);
  for (const figure of ["tuples", "cpuSecs", "megabytes"]) expect(period[figure], figure).toBeGreaterThan(0);
});

test("[ci] the counts are right over two workers", async () => {
  expect((await measure(TRIALS.shamalWorkers, briefly)).linesPerSec).toBeGreaterThan(0);
});

test("a run whose counts check fails is refused", async () => {
  const nothingAcked = { ...finite, config: { "workload.lines": 0 } };
  await expect(measure(nothingAcked, briefly)).rejects.toThrow("wrong counts");
});

test("the benchmark compares both hosts", () => {
  const { status, stdout, stderr } = bench("latency", "startup", "--rounds", "1", "--warmup", "0", "--measure", "2");
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/latency.*\| [\d.,]+ +\| [\d.,]+ +\| [\d.]+ +\| at least 4 +\| (met|missed)/);
  expect(stdout).toMatch(/first ack.*\| at least 15 +\| (met|missed)/);
  expect(stdout).toContain("Storm 2.8.3");
});

test.each([
  [["nativ"], "Allowed choices are adapter, ruby, javascript, native"],
  [["--rounds", "0"], "It must be a whole number, 1 or more."],
])("the benchmark refuses %j", (args, message) => {
  expect(bench(...args)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
});
