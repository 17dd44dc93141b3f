import { renameSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { shellBolt, shellSpout, spout, topology } from "../../src/index.ts";
import { runBlueprint } from "../../src/local/run-blueprint.ts";
import { sourcesOf } from "../../src/multilang/sources.ts";
import { loadTopology } from "../../src/worker/load.ts";
import { python, Rig, statsOf } from "../support/child-rig.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

const tagging = (tag) =>
  `import storm\nclass B(storm.BasicBolt):\n  def process(self, tup): storm.emit([[${tag}, tup.values[0]]])\nB().run()`;
const script = (name) => ({ command: [python, name], outputs: ["value"] });

function watched(rig, built) {
  return rig.run(built, {}, async (source, options) =>
    runBlueprint((await loadTopology(source)).blueprint, { ...options, watch: true }),
  );
}

function counting(tracked) {
  let n = 0;
  return spout({
    outputs: ["value"],
    config: { "topology.max.spout.pending": 100 },
    create: () => ({ next: (out) => void out.emit([n++], tracked ? { id: n } : {}) }),
  });
}

const through = (rig, source, bolt, options) =>
  topology("t")
    .spout("source", source)
    .bolt("child", { from: "source" }, shellBolt(bolt), options)
    .bolt("sink", { from: "child" }, rig.sink);
const lastTag = (rig) => rig.received.at(-1)?.[0][0];

test.each([true, false])(
  "saving a script swaps its child, and each tuple arrives once, in order (ids: %s)",
  async (tracked) => {
    const rig = new Rig();
    rig.file("other.py", tagging(0));
    const built = through(rig, counting(tracked), script(rig.file("tag.py", tagging(1)))).bolt(
      "other",
      { from: "source" },
      shellBolt(script("other.py")),
    );
    void watched(rig, built);
    for (const tag of [1, 2]) {
      await expect.poll(() => lastTag(rig)).toBe(tag);
      // As editors that save by renaming do.
      renameSync(join(rig.folder, rig.file("tag.tmp", tagging(tag + 1))), join(rig.folder, "tag.py"));
    }
    await expect.poll(() => lastTag(rig)).toBe(3);
    const summary = await rig.stop();
    expect(rig.received.findIndex(([[, n]], index) => n !== index)).toBe(-1);
    expect([rig.received.length, summary.clean, rig.complaints]).toEqual([
      statsOf(summary, "source").emitted,
      true,
      [],
    ]);
    expect([rig.pids().length, rig.pids("other").length]).toEqual([3, 1]);
  },
);

test("code that fails its handshake leaves the old children running, until it is mended", async () => {
  const rig = new Rig();
  rig.file("helper.py", "TAG = 1");
  void watched(
    rig,
    through(rig, counting(true), script(rig.file("tag.py", `import helper\n${tagging("helper.TAG")}`)), {
      parallelism: 2,
    }),
  );
  await expect.poll(() => lastTag(rig)).toBe(1);
  rig.file("helper.py", "TAG = (");
  await expect
    .poll(() => rig.at("error"))
    .toEqual([expect.stringMatching(/^helper\.py was saved, but the old code keeps running[\s\S]*SyntaxError/)]);
  const before = rig.received.length;
  await expect.poll(() => rig.received.length).toBeGreaterThan(before);
  rig.file("helper.py", "TAG = 22");
  await expect.poll(() => rig.at("info")).toContain("helper.py was saved: swapped the child of 2 tasks");
  await expect.poll(() => lastTag(rig)).toBe(22);
  expect(statsOf(await rig.stop(), "source").failed).toBe(0);
});

test.each([
  ["aborts", "storm.bolt(lambda valeu: None).run()", /old code keeps running: .*the parameter "valeu"/],
  ["hangs", 'print("hanging", flush=True); time.sleep(600)', /hanging/],
])("code that %s as it starts neither ends the run nor keeps its mend out", async (_name, source, sign) => {
  const rig = new Rig();
  void watched(rig, through(rig, counting(true), script(rig.file("tag.py", tagging(1)))));
  await expect.poll(() => lastTag(rig)).toBe(1);
  rig.file("tag.py", `import storm, time\n${source}`);
  await expect.poll(() => rig.log).toMatch(sign);
  rig.file("tag.py", tagging(22));
  await expect.poll(() => lastTag(rig)).toBe(22);
  expect((await rig.stop()).clean).toBe(true);
});

test.each([
  ["holds", "pass"],
  ["is stuck on", "time.sleep(600)"],
])("what the old child %s goes to the new one", async (_name, body) => {
  const rig = new Rig();
  rig.file(
    "tag.py",
    `import storm, time\nclass B(storm.Bolt):\n  def process(self, tup): storm.log("got"); ${body}\nB().run()`,
  );
  const three = spout({
    outputs: ["value"],
    create: () => ({ activate: (out) => void [0, 1, 2].map((n) => out.emit([n])), next() {} }),
  });
  void watched(rig, through(rig, three, script("tag.py")));
  await expect.poll(() => rig.at("info")).toContain("got");
  rig.file("tag.py", tagging(2));
  await expect.poll(() => rig.received).toEqual([[[2, 0]], [[2, 1]], [[2, 2]]]);
  expect((await rig.stop()).clean).toBe(true);
});

test("a spout hears all its verdicts before its successor starts", async () => {
  const rig = new Rig();
  const source = (tag) => `
import storm
class S(storm.Spout):
    sent, open = 0, set()
    def nextTuple(self): self.sent += 1; self.open.add((${tag}, self.sent)); storm.emit([[${tag}]], id=[${tag}, self.sent])
    def ack(self, id): self.open.remove(tuple(id))
S().run()
print("left open:", len(S.open))`;
  void watched(
    rig,
    topology("t")
      .spout("child", shellSpout(script(rig.file("s.py", source(1)))))
      .bolt("sink", { from: "child" }, rig.sink),
  );
  await expect.poll(() => lastTag(rig)).toBe(1);
  rig.file("s.py", source(22));
  await expect.poll(() => lastTag(rig)).toBe(22);
  expect([(await rig.stop()).clean, rig.complaints]).toEqual([true, []]);
  expect(rig.at("info").filter((line) => line.startsWith("left"))).toEqual(["left open: 0", "left open: 0"]);
});

test("a component with a build is rebuilt when a source is saved", async () => {
  const rig = new Rig();
  rig.file("main.go", tagging(1));
  void watched(rig, through(rig, counting(true), { ...script("built"), build: ["cp", "main.go", "built"] }));
  await expect.poll(() => lastTag(rig)).toBe(1);
  rig.file("main.go", tagging(22));
  await expect.poll(() => lastTag(rig)).toBe(22);
});

test.each([
  ["python3 -m pkg.main out.txt", ["pkg/main.py", "pkg/__init__.py", "pkg/util.py"]],
  ["ruby a.rb", ["a.rb", "lib/b.rb"]],
  ["node a.js", ["a.js", "b.js"]],
  ["./run", ["run", "lib.sh"]],
])("the sources of %s", (command, expected) => {
  const cwd = scratchFolder({
    "pkg/main.py": "import os\nfrom pkg import util",
    "pkg/__init__.py": "",
    "pkg/util.py": "",
    "pkg/unused.py": "",
    "out.txt": "",
    "a.rb": 'require_relative "lib/b"',
    "lib/b.rb": "",
    "a.js": "const b = require('./b');",
    "b.js": "",
    run: ". ./lib.sh",
    "lib.sh": "",
  });
  expect(sourcesOf({ command: command.split(" "), cwd, env: {} }, false).map((file) => relative(cwd, file))).toEqual(
    expected,
  );
});
