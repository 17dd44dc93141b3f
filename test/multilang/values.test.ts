import { describe, expect, test } from "vitest";
import { basicBolt, shellBolt, shellSpout, topology } from "../../src/index.ts";
import { AWKWARD, numbers, Rig } from "../support/child-rig.ts";

const ECHO = "class Echo(storm.BasicBolt):\n  def process(self, tup): storm.emit(tup.values)\nEcho().run()";

describe.each([
  ["batched", true],
  ["plain", false],
])("in %s multilang", (_name, batching) => {
  const config = { "shamal.multilang.batching": batching };

  test("awkward values and ids arrive unchanged through children and TypeScript, under LC_ALL=C", async () => {
    const rig = new Rig();
    const texts = [...AWKWARD, "NaN", "-Infinity"];
    rig.file("values.json", `[${texts}]`);
    const env = { LC_ALL: "C", PYTHONCOERCECLOCALE: "0", PYTHONUTF8: "0" };
    const note = 'print(json.dumps(value, separators=(",", ":")), file=open(name, "a"))';
    const source = rig.storm(`
      def note(name, value): ${note}
      class Source(storm.Spout):
          def nextTuple(self):
              for value in json.load(open("values.json")): storm.emit([value], id=value)
              storm.finish()
          def ack(self, id): note("ids", id)
      Source().run()`);
    const last = rig.storm(`
      def note(name, value): ${note}
      class Last(storm.BasicBolt):
          def process(self, tup): note("values", tup.values[0])
      Last().run()`);
    const forward = basicBolt({
      outputs: ["value"],
      create: () => ({ execute: (tuple, out) => void out.emit(tuple.values) }),
    });
    const built = topology("t")
      .spout("source", shellSpout({ ...source, env, outputs: ["value"] }))
      .bolt(
        "echo",
        { from: "source", grouping: { fields: ["value"] } },
        shellBolt({ ...rig.storm(ECHO), env, outputs: ["value"] }),
      )
      .bolt("forward", { from: "echo" }, forward)
      .bolt("last", { from: "forward" }, shellBolt({ ...last, env }));
    await rig.run(built, { config });
    expect(rig.read("values").trim().split("\n")).toEqual(texts);
    expect(rig.read("ids").trim().split("\n")).toEqual(texts);
  });

  test("a 16 MB tuple passes, ASCII or not", async () => {
    const rig = new Rig();
    const rows = [["x".repeat(16 << 20)], ["é".repeat(8 << 20)]];
    await rig.bolt(rig.storm(ECHO), rows, { config });
    expect(rig.received.map(([text], index) => text === rows[index][0])).toEqual([true, true]);
  });

  test("a frame past the limit is refused, naming the setting", async () => {
    const rig = new Rig();
    await rig.bolt(rig.storm(ECHO), [["x".repeat(5000)]], {
      config: { ...config, "shamal.multilang.max.frame.bytes": 2000 },
    });
    expect(rig.verdicts).toEqual([["fail", 0]]);
    expect(rig.at("error")[0]).toMatch(/more than 2000 bytes.*shamal\.multilang\.max\.frame\.bytes/);
  });

  test("bytes fail that tuple alone, by name", async () => {
    const rig = new Rig();
    await rig.bolt(rig.storm(ECHO), [[1], [new Uint8Array(2)], [2.5], [3n ** 50n], [3]], { config });
    expect(rig.received).toEqual([[1], [2.5], [3n ** 50n], [3]]);
    expect(rig.complaints).toEqual([
      expect.stringMatching(/^failed \[<2 bytes>\] from source:default: JSON cannot hold bytes/),
    ]);
  });
});

test.each(["", "1.0"])("nesting a million deep around %j is refused, naming the setting", async (core) => {
  const rig = new Rig();
  const child = rig.plain(`
    handshake()
    for each in tuples():
        write('{"command":"emit","anchors":["%s"],"need_task_ids":false,"tuple":%s}\\nend\\n' % (each["id"], "[" * 10**6 + "${core}" + "]" * 10**6))`);
  await rig.bolt(child, numbers(1));
  expect(rig.verdicts).toEqual([["fail", 0]]);
  expect(rig.at("error")[0]).toContain("shamal.value.max.depth");
});
