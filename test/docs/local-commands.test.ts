// The manual's shell blocks that need no cluster, typed as they stand.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { zip } from "../support/zip.ts";
import { blocks } from "./blocks.ts";
import { commands, terminal } from "./terminal.ts";

const [WORDS] = blocks("yaml", "yaml");
const [split, lines] = blocks("python-adapter", "python");
const PYTHON = { "topology.yaml": blocks("python-adapter", "yaml")[0], "split.py": split, "lines.py": lines };

test("the command's page", async () => {
  const { type } = await terminal({ "words.yaml": WORDS });
  const printed = await Promise.all(commands("cli").map(type));
  expect(printed).toEqual([/is valid/, /finished cleanly/, /"clean":true/].map((each) => expect.stringMatching(each)));
});

test("record and replay", async () => {
  const { type } = await terminal(PYTHON);
  expect(await type(blocks("debugging", "sh")[0])).toContain('emit ["storm"] from #2');
});

test("DRPC answers as the comments say", async () => {
  const { type, leave } = await terminal({}, ["examples/drpc"]);
  const [run, ...calls] = commands("drpc");
  await leave(run, /DRPC/);
  for (const call of calls) expect(await type(call)).toContain(call.split("# ")[1]);
});

test("Trident's two examples count apart, in one folder", async () => {
  const { type, leave } = await terminal({
    "words.yaml": blocks("trident", "yaml")[0],
    "split.py": blocks("trident", "python")[0],
    "book.txt": "the cat\nthe dog\nthe end\n",
    "total.ts": blocks("trident", "ts")[0],
  });
  const [run, call] = commands("trident");
  const first = await leave(run, "every batch has committed");
  expect(await type(call)).toContain('[["the",3]]');
  first.child.kill();
  await first.ended;
  await leave("shamal run total.ts", "every batch has committed");
  expect(await type("curl localhost:3774/drpc/total/the%20cat")).toContain("[[3]]");
});

test("state is listed, dumped and restored", async () => {
  const { type } = await terminal({
    "topology.yaml": blocks("keyed-state", "yaml")[0],
    "count.py": blocks("keyed-state", "python")[0],
    "words.txt": "to\nbe\n",
  });
  await type("shamal run topology.yaml");
  expect(await type(blocks("state", "sh")[0])).toContain("Restored 2 keys of word-count-2");
});

test("several workers", async () => {
  const { type } = await terminal({ "topology.ts": blocks("typescript", "ts")[0] });
  expect(await type(blocks("workers", "sh")[0])).toContain("15 letters");
});

test("the REST routes of a run", async () => {
  const { type, leave } = await terminal({ "word-count.yaml": WORDS });
  await leave("shamal run word-count.yaml --ui", "[log:3]");
  const [summary, deactivate] = commands("rest");
  expect(await type(summary)).toContain('"name":"word-count"');
  expect(await type(deactivate)).toContain('"status":"success"');
});

test("the conformance command plays a scenario", async () => {
  const { type } = await terminal({}, ["conformance/components"]);
  // The whole suite is played by the adapters' own tests.
  expect(await type(commands("conformance")[0].replace(" -- ", " --only bolt/emit-and-ack -- "))).toMatch(/\b1 /);
});

test("a jar runs in each of three ways, and migrates", async () => {
  const flux = `
spouts:
  - id: lines
    className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout
    constructorArgs: [[python3, lines.py], [line]]
bolts: [{ id: log, className: org.apache.storm.flux.wrappers.bolts.LogInfoBolt }]
streams: [{ from: lines, to: log, grouping: { type: SHUFFLE } }]`;
  const { cwd, type } = await terminal({ "topology.yaml": flux, "flux.yaml": flux });
  zip(join(cwd, "app.jar"), { "topology.yaml": flux, "resources/lines.py": lines });
  for (const printed of await Promise.all(commands("jars").map(type))) expect(printed).toContain('["a dust storm"]');
  await type(blocks("migrating", "sh")[0]);
  for (const file of ["topology.yaml", "app/topology.yaml"]) {
    expect(readFileSync(join(cwd, file), "utf8")).toContain("builtin: log");
  }
});
