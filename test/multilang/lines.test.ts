import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bolt, shellBolt, topology } from "../../src/index.ts";
import { isAlive, numbers, Rig, statsOf } from "../support/child-rig.ts";
import { listSpout } from "../support/simulation.ts";

const text = (...command) => ({ command, lines: "text" });
const json = (...command) => ({ command, lines: "json" });

describe("a filter as a bolt", () => {
  test.each([
    ["awk", text("awk", "{ for (i = 1; i <= NF; i++) print $i }"), [["a"], ["b"], ["é"]]],
    ["sed", text("sed", "s/b/x/"), [["a x"], [""], ["é"]]],
    ["grep", text("grep", "b"), [["a b"]]],
    ["a pipeline whose grep finds nothing", text("sh", "-c", "sort | grep z"), []],
    ["jq", json("jq", "-c", 'select(.value != "") | {value: [.value]}'), [[["a b"]], [["é"]]]],
  ])("%s emits its lines, and every input is acked", async (_name, filter, expected) => {
    const rig = new Rig();
    await rig.bolt(filter, [["a b"], [""], ["é"]]);
    expect([rig.received, rig.verdicts.map(([verdict]) => verdict), rig.complaints]).toEqual([
      expected,
      ["ack", "ack", "ack"],
      [],
    ]);
  });

  test("keeps order across batches", async () => {
    const rig = new Rig();
    const { clean } = await rig.bolt(json("cat"), numbers(50_000));
    expect([clean, rig.verdicts.length]).toEqual([true, 50_000]);
    expect(rig.received.every(([n], index) => n === index)).toBe(true);
  });

  test.each([
    ["text", '["a","1.0"]'],
    ["json", '["a",1.0]'],
  ])("several fields travel as %s", async (lines, expected) => {
    const rig = new Rig();
    const built = topology("t")
      .spout("source", listSpout([[0]]))
      .bolt("first", { from: "source" }, shellBolt({ ...json("sed", 's/.*/["a",1.0]/'), outputs: ["x", "y"] }))
      .bolt("second", { from: "first" }, shellBolt({ command: ["cat"], lines, outputs: ["x", "y"] }))
      .bolt("sink", { from: "second" }, rig.sink);
    await rig.run(built);
    expect(rig.texts).toEqual([expected]);
  });

  test.each([
    [
      "exits with an error",
      text("awk", '{ print } $1 == 77 { print "not 77" > "/dev/stderr"; exit 3 }'),
      /exited with code 3[\s\S]*not 77/,
    ],
    ["writes what is not JSON", json("sed", "s/.*:77}/oops/"), /the line "oops" is not JSON/],
  ])("one that %s on one line fails that tuple alone, and nothing is emitted twice", async (_name, filter, error) => {
    const rig = new Rig();
    await rig.bolt(filter, numbers(200));
    expect(rig.received.flat().map(Number)).toEqual(
      numbers(200)
        .flat()
        .filter((n) => n !== 77),
    );
    expect(rig.verdicts.filter(([verdict]) => verdict === "fail")).toEqual([["fail", 77]]);
    expect(rig.complaints).toEqual([expect.stringMatching(error)]);
  });

  test.each([
    ["in a folder called rg", ["sh", "rg/filter"]],
    ["after a grep", ["sh", "-c", "grep . | sh rg/filter"]],
  ])("a silent status 1 of a script %s is a failure", async (_name, command) => {
    const rig = new Rig();
    mkdirSync(join(rig.folder, "rg"));
    rig.file("rg/filter", "! read -r line");
    await rig.bolt(text(...command), [["a"]]);
    expect(rig.verdicts).toEqual([["fail", 0]]);
  });

  test("a tuple that keeps failing alone takes the dead-letter route", async () => {
    const rig = new Rig();
    const config = { "shamal.dead.letter.file": join(rig.folder, "dead") };
    const { clean } = await rig.bolt(text("awk", "/bad/ { exit 3 } 1"), [["bad"], ["a\nb"], ["good"]], {
      replay: true,
      config,
    });
    const dead = rig
      .read("dead")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).values[0]);
    expect([clean, rig.received, dead.sort()]).toEqual([true, [["good"]], ["a\nb", "bad"]]);
  });

  test("an input is acked only when its output is, and fails with it", async () => {
    const rig = new Rig();
    const judge = bolt({
      create: () => ({ execute: (tuple, out) => void setTimeout(() => out[tuple.get("value")](tuple), 20) }),
    });
    const built = topology("t", { config: { "topology.max.spout.pending": 1 } })
      .spout("source", listSpout([["ack ack"], ["ack fail"]], { verdicts: rig.verdicts }))
      .bolt("split", { from: "source" }, shellBolt({ ...text("tr", " ", "\n"), outputs: ["value"] }))
      .bolt("judge", { from: "split" }, judge);
    await rig.run(built);
    expect(rig.verdicts).toEqual([
      ["ack", 0],
      ["fail", 1],
    ]);
  });

  test("text with a line break fails, by its field", async () => {
    const rig = new Rig();
    await rig.bolt(text("cat"), [["a\nb"], ["c\td"]]);
    expect([rig.received, rig.complaints]).toEqual([
      [["c\td"]],
      [expect.stringMatching(/"value" holds a line break.*lines: json/)],
    ]);
  });

  test.each([
    [text("awk", "{ print"), /could not start: the child exited with code \d[\s\S]*awk/],
    [text("no-such-filter"), /"no-such-filter" was not found/],
    [
      { ...text("sleep", "600"), config: { "topology.subprocess.timeout.secs": 0.2 } },
      /must exit at the end of its input/,
    ],
  ])("one that cannot work stops the run before any tuple", async (filter, message) => {
    const rig = new Rig();
    const summary = await rig.bolt(filter, numbers(1));
    expect([summary.error.message, statsOf(summary, "source").emitted]).toEqual([expect.stringMatching(message), 0]);
  });
});

describe("a command as a spout", () => {
  test("emits each line as people save them, replays failures, and finishes", async () => {
    const rig = new Rig();
    const failed = new Set();
    const execute = (tuple, out) =>
      failed.size < failed.add(tuple.get("value")).size ? out.fail(tuple) : out.ack(tuple);
    const summary = await rig.spout(text("cat", rig.file("in.txt", "\ufeffa\r\n\r\né b")), {
      sink: bolt({ create: () => ({ execute }) }),
    });
    expect([[...failed], statsOf(summary, "child").acked, summary.clean]).toEqual([["a", "", "é b"], 3, true]);
  });

  test.each([[["grep", "x", "/dev/null"]], [["sh", "-c", "echo | grep -E 'a|b'"]]])(
    "%j finds nothing, and finishes",
    async (command) => {
      expect((await new Rig().spout(text(...command))).clean).toBe(true);
    },
  );

  test("keeps JSON exact, and reads all of a long output", async () => {
    const rig = new Rig();
    await rig.spout(json("sh", "-c", `echo '{"value": 1.0}'; echo; echo 18446744073709551616; seq 100000`));
    expect([rig.texts.slice(0, 3), rig.texts.length]).toEqual([["[1.0]", "[18446744073709551616]", "[1]"], 100_002]);
  });

  test("an endless one is held back by a slow bolt, and ends with the run", async () => {
    const rig = new Rig();
    const never = bolt({ create: () => ({ execute() {} }) });
    const config = { "topology.max.spout.pending": 5, "topology.message.timeout.secs": 1 };
    void rig.spout(text("sh", "-c", "echo $$ >&2; yes | head -c 5000000; touch written; sleep 600"), {
      sink: never,
      config,
    });
    await expect.poll(() => rig.stats.elapsedSecs).toBeGreaterThan(0.9);
    await rig.stop();
    expect(() => rig.read("written")).toThrow("ENOENT");
    await expect.poll(() => isAlive(Number(rig.at("info")[0]))).toBe(false);
  });

  test.each([
    [text("cat", "missing.txt"), /exited with code 1[\s\S]*missing\.txt: No such file/],
    [text("no-such-command"), /could not start: .*"no-such-command" was not found/],
    [json("printf", "1\\n{oops\\n"), /at line 2: the line "{oops" is not JSON/],
    [text("printf", "a\\nb\\n\\377\\n"), /at line 3: the text is not UTF-8/],
    [json("echo", "[1NaN]"), /is not JSON/],
  ])("a failure stops the run", async (command, message) => {
    expect((await new Rig().spout(command)).error.message).toMatch(message);
  });
});
