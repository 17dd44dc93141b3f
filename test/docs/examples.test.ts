import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { shamal, start, startShamal } from "../cli/shamal.ts";
import { blocks } from "./blocks.ts";
import { project } from "./project.ts";

test("the TypeScript page's topology runs, by the command and as a library", async () => {
  const [[lengths], [library]] = [blocks("typescript", "ts"), blocks("typescript", "js")];
  expect(await shamal("run lengths.ts", { "lengths.ts": lengths })).toMatchObject({
    status: 0,
    stdout: "15 letters\n",
  });
  const { stdout } = await start(["node", "main.mjs"], project({ "lengths.ts": lengths, "main.mjs": library })).ended;
  expect(stdout).toBe("15 letters\ntrue 3\n");
});

/** The tuples that a run's bolt `log` has logged. */
const logged = (stderr) => [...stderr.matchAll(/\[log:\d+\] .*?, (\[.*\])$/gm)].map(([, json]) => JSON.parse(json));

/** Two lines from the Python page's spout, through these bolts in turn, to the log. */
function chain(bolts, stream = "default") {
  const ids = ["lines", ...bolts.map(({ id }) => id), "log"];
  return JSON.stringify({
    spouts: [{ id: "lines", command: "python3 lines.py", outputs: ["line"] }],
    bolts: [...bolts, { id: "log", builtin: "log" }],
    streams: ids.slice(1).map((to, index) => ({ from: ids[index], to, stream: to === "log" ? stream : "default" })),
  });
}

describe("the Python page", () => {
  const [split, lines, unitTest, count, measure, stockSplit, stockLines] = blocks("python-adapter", "python");
  const files = { "split.py": split, "lines.py": lines, "count.py": count, "measure.py": measure };
  const splitBolt = { id: "split", command: "python3 split.py", outputs: ["word"] };

  test.each([
    ["functions", files],
    ["Storm's API", { "split.py": stockSplit, "lines.py": stockLines }],
  ])("its topology runs with %s", async (_style, scripts) => {
    const topology = blocks("python-adapter", "yaml")[0];
    const { status, stderr } = await shamal("run topology.yaml", { ...scripts, "topology.yaml": topology });
    expect([status, logged(stderr).join(" ")]).toEqual([0, "a north wind a dust storm"]);
  });

  test("its unit test passes", async () => {
    const adapter = fileURLToPath(new URL("../../adapters/python", import.meta.url));
    const { ended } = start(["env", `PYTHONPATH=${adapter}`, "python3", "-c", unitTest], files);
    expect(await ended).toEqual({ status: 0, stdout: "", stderr: "" });
  });

  test("its batch bolt runs", async () => {
    const topology = chain([splitBolt, { id: "measure", command: "python3 measure.py", outputs: ["word", "length"] }]);
    const { status, stderr } = await shamal("run t.yaml", { ...files, "t.yaml": topology });
    expect([status, logged(stderr).join(" ")]).toEqual([0, "a,1 north,5 wind,4 a,1 dust,4 storm,5"]);
  });

  test("its ticking bolt runs", async () => {
    const config = { "topology.tick.tuple.freq.secs": 0.05 };
    const counter = { id: "count", command: "python3 count.py", outputs: { totals: ["word", "total"] }, config };
    const endless = lines.replace('storm"\n', 'storm"\n    while True: yield None\n');
    const topology = chain([splitBolt, counter], "totals");
    const { output, signalGroup, ended } = startShamal("run t.yaml", {
      ...files,
      "lines.py": endless,
      "t.yaml": topology,
    });
    await expect.poll(() => logged(output.stderr)).toContainEqual(["a", 2]);
    signalGroup("SIGINT");
    expect((await ended).status).toBe(0);
  });
});

describe("the bash page", () => {
  const [size, words, spout] = blocks("shell-adapter", "bash");
  const runWith = (bolt, files = {}) => {
    const topology = chain([{ id: "bolt", command: "bash bolt.sh", outputs: ["a", "b"] }]);
    const scripts = {
      "bolt.sh": bolt,
      "lines.sh": spout,
      "t.yaml": topology.replace("python3 lines.py", "bash lines.sh"),
    };
    return shamal("run t.yaml", { ...scripts, ...files });
  };

  test("its spout and its first bolt run", async () => {
    const { status, stderr } = await runWith(size, { "line 1": "", "line 2": "ab", "line 3": "abc" });
    expect([status, logged(stderr).join(" ")]).toEqual([0, "line 1,0 line 2,2 line 3,3"]);
  });

  test("its first bolt runs alone", async () => {
    const feed = startShamal("feed -- bash size.sh", { "size.sh": size, "a.txt": "abc" });
    feed.child.stdin.end("a.txt\n");
    expect(await feed.ended).toMatchObject({ status: 0, stdout: expect.stringMatching(/^emit \["a.txt", ?3\]/) });
  });

  test("its bolt that prints lines runs", async () => {
    const { status, stderr } = await runWith(words);
    expect([status, logged(stderr).join(" ")]).toEqual([0, "line,4 1,1 line,4 2,1 line,4 3,1"]);
  });
});

test("the YAML page's first topology runs", async () => {
  const { status, stderr } = await shamal("run words.yaml --duration 0.3", { "words.yaml": blocks("yaml", "yaml")[0] });
  expect([status, stderr]).toEqual([0, expect.stringMatching(/\[log:3\] .*,1\]/)]);
});

test.each([1, 2, 3])("the YAML page's example %i loads without a warning", async (index) => {
  const examples = blocks("yaml", "yaml");
  const parts = `import { iterableSpout } from "shamal";
    export const lines = iterableSpout({ outputs: ["line"], source: () => [] });`;
  const files = {
    "t.yaml": examples[index],
    "words.yaml": examples[0],
    "production.yaml": "name: live",
    "parts.ts": parts,
  };
  expect(await shamal("validate t.yaml", files)).toMatchObject({ status: 0, stderr: "" });
});
