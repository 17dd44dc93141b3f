import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMAND, start } from "../cli/shamal.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

const example = (path) => join(import.meta.dirname, "../../examples", path);
const parseLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const LOG = readFileSync(example("nginx-per-minute/access.log"), "utf8");

const COUNTS = [
  ["14:04", 200, 3],
  ["14:04", 404, 1],
  ["14:05", 201, 1],
  ["14:05", 400, 1],
  ["14:05", 200, 2],
  ["14:06", 502, 1],
  ["14:08", 200, 1],
].map(([time, status, count]) => ({ minute: `2025-03-09T${time}:00Z`, status, count }));

async function count(log, ...more) {
  const folder = scratchFolder({ "access log": log });
  const args = [
    "run",
    example("nginx-per-minute/topology.yaml"),
    "-c",
    "input=access log",
    "-c",
    "output=out",
    ...more,
  ];
  const { status, stderr } = await start([...COMMAND, ...args], folder).ended;
  return { status, stderr, counts: parseLines(readFileSync(join(folder, "out"), "utf8")) };
}

test.each([
  ["as it is", LOG, []],
  ["with a BOM and CRLF, over two workers", `\uFEFF${LOG.replaceAll("\n", "\r\n")}`, ["--workers", "2"]],
])("nginx-per-minute counts its log %s", async (_how, log, more) => {
  const { status, stderr, counts } = await count(log, ...more);
  expect([status, counts]).toEqual([0, COUNTS]);
  expect(stderr.match(/cannot parse .*:\d+,/g)).toEqual([expect.stringContaining("access log:7")]);
});

test("nginx-per-minute reports a line that is too late, and one with no such date", async () => {
  const [first] = LOG.split("\n");
  const { status, stderr, counts } = await count(`${LOG}${first}\n${first.replace("09/Mar", "31/Apr")}\n`);
  expect([status, counts]).toEqual([0, COUNTS]);
  expect(stderr).toMatch(/access log:12.* is late/);
  expect(stderr).toMatch(/access log:13.* is rejected: its field "time" is "31\/Apr/);
});

test("sliding-top ranks each window", async () => {
  const { status, stdout } = await start([...COMMAND, "run", example("sliding-top/topology.ts")]).ended;
  const ranks = parseLines(stdout).map(({ end, winds }) => `${end.slice(11, 16)} ${winds.flatMap(Object.values)}`);
  expect([status, ...ranks]).toEqual([
    0,
    "06:01 shamal,2,khamsin,1",
    "06:02 shamal,3,khamsin,1",
    "06:03 shamal,3,sirocco,3",
    "06:04 sirocco,4,khamsin,1",
    "06:05 sirocco,3,khamsin,2",
    "06:06 khamsin,1,sirocco,1",
    "06:07 khamsin,1",
  ]);
});
