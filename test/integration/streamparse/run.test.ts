import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { unzipped } from "../../support/zip.ts";
import { PROJECT, RESULTS, shellWithoutJava } from "./project.ts";

const shamal = (args, files) => shellWithoutJava().shamal(args, files).ended;
const withConfig = (changes) => ({
  "config.json": JSON.stringify({ ...JSON.parse(PROJECT["config.json"]), ...changes }),
});

/** The project, with a topology whose class has the spout `numbers` on line 4, and these lines from line 5 on. */
function topologyWith(...lines) {
  const head = [
    "from streamparse import *",
    "from parts import *",
    "class T(Topology):",
    "    numbers = Numbers.spec()",
  ];
  return { ...PROJECT, "topologies/t.py": [...head, ...lines.map((line) => `    ${line}`)].join("\n") };
}

test.each([
  ["json", "--use-adapters", "the batched dialect"],
  ["msgpack", "", "plain multilang"],
])("a project runs with the %s serializer %s", async (serializer, flag, dialect) => {
  const args = `run topologies/sums.py -c c=given --exit-when-idle 0.2 --log-level debug ${flag}`;
  const { status, stderr } = await shamal(args.trim(), { ...PROJECT, ...withConfig({ serializer }) });
  expect(status, stderr).toBe(0);
  for (const result of RESULTS) expect(stderr).toMatch(result);
  expect(stderr.split(`speaks ${dialect}`)).toHaveLength(6);
});

test("ShellSpout and ShellBolt specs get their script and no serializer flag", async () => {
  const files = {
    ...PROJECT,
    "src/my words.py": 'import storm\nstorm.spout(lambda: ["north", "wind"]).run()',
    "src/shout.py": "import storm\nstorm.bolt(lambda word: storm.log(word.upper())).run()",
    "topologies/t.py": `
from streamparse import ShellBolt, ShellSpout, Topology
print("loading")
class T(Topology):
    words = ShellSpout.spec(command="python3", script="my words.py", outputs=["word"])
    shout = ShellBolt.spec(command="python3", script="shout.py", inputs=[words])`,
  };
  const { status, stderr } = await shamal("run topologies/t.py", files);
  expect([status, stderr]).toEqual([0, expect.stringMatching(/^loading\n.*NORTH.*WIND/s)]);
});

test("--environment chooses the parallelism, from a config.json as Windows saves it", async () => {
  const config = `\uFEFF${JSON.stringify({ envs: { dev: {}, prod: {} } }, null, 2).replaceAll("\n", "\r\n")}`;
  const files = { ...PROJECT, "config.json": config };
  const [dev, prod] = await Promise.all([
    shamal("validate topologies/sums.py --environment dev", files),
    shamal("graph topologies/sums.py --environment prod", files),
  ]);
  expect(dev).toEqual({ status: 0, stdout: "sums is valid: 1 spout, 3 bolts, 4 tasks\n", stderr: "" });
  expect(prod.stdout).toMatch(/evens.*2/);
});

describe("a mistake is reported with its place", () => {
  test.each([
    [["x = ("], /^topologies\/t.py:5:\d+: error: syntax error: /],
    [["x = Odds.spec(inputs=[numbers['nope']])"], /^topologies\/t.py:5: error: KeyError: .*Invalid stream/],
    [["import parts2"], /^topologies\/t.py:5: error: .* cannot find the module "parts2"/],
    [["import broken"], /^src\/broken.py:2: error: ZeroDivisionError/],
    [["config = {'when': object}"], /^topologies\/t.py: error: .*config "when" is .* cannot be sent as JSON/],
    [["import os; os._exit(3)"], /^topologies\/t.py: error: python3 ended with code 3/],
    [
      [
        "j = JavaBolt.spec(full_class_name='com.example.Saver', args_list=[], inputs=[numbers])",
        "g = Odds.spec(inputs={numbers: Grouping.custom_object('com.example.Picker', [])})",
        "k = Odds.spec(inputs=[numbers], config={'topology.tick.tuple.freq.secs': 'often'})",
      ],
      /^topologies\/t.py:5: error: bolt "j" .*"com.example.Saver".*\n.*:6: error: bolt "g" .*"com.example.Picker".*\n.*:7: .*"often"/,
    ],
  ])("%j", async (lines, message) => {
    const files = { ...topologyWith(...lines), "src/broken.py": "\n1 / 0" };
    const { status, stderr } = await shamal("validate topologies/t.py", files);
    expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
    expect(stderr).not.toContain("Traceback");
  });

  test("an option of config.json", async () => {
    const files = { ...PROJECT, ...withConfig({ envs: { prod: { options: { "topology.workers": "many" } } } }) };
    expect((await shamal("validate topologies/sums.py", files)).stderr).toMatch(/^config.json: error: .*"many"/);
  });
});

test.each([undefined, "libraries/"])(
  "package takes the list of libraries along: virtualenv_specs %s",
  async (specs) => {
    const folder = scratchFolder({
      ...PROJECT,
      "config.json": JSON.stringify({ ...JSON.parse(PROJECT["config.json"]), virtualenv_specs: specs }),
      [`${specs ?? "virtualenvs/"}sums.txt`]: "streamparse # always",
    });
    expect((await shellWithoutJava().shamal("package topologies/sums.py", folder).ended).status).toBe(0);
    expect(unzipped(join(folder, "sums.jar"))["resources/_shamal/python/requirements.txt"]).toBe("streamparse\n");
  },
);
