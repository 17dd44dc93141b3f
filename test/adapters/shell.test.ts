import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { topology } from "shamal";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../support/scratch-folder.ts";
import { bashBolt, bashSpout, runStrictly, sinkInto, through } from "./shell-rig.ts";

const ECHO = 'process() { storm_emit "$@"; }';
const alone = (values) => values.map((value) => [value]);
const AWKWARD = [
  "",
  " spaces  ",
  "\"double\" and 'single'",
  'back\\slash \\n \\u0041 \\" \\\\',
  "two\nend\nlines\n\n",
  "$(exit 1) `exit 1` $HOME * ? [a] & %s %b !",
  "\u0001\u0002\b\t\f\r\u001b\u007f",
  "é ß 漢字 😀 \u2028 \u0085",
  "--stream",
  "-n",
  '],{"command":"sync"}',
];

describe("values", () => {
  test.each(["C", "C.UTF-8"])("text stays text under LC_ALL=%s", async (locale) => {
    const random = fc.sample(fc.string({ unit: "binary" }), { numRuns: 100, seed: 1 });
    const syntax = fc.sample(fc.string({ unit: fc.constantFrom(...'\\"u0n/[]{},: \né') }), { numRuns: 200, seed: 1 });
    const tuples = alone([...AWKWARD, ...syntax, ...random.filter((text) => !text.includes("\0"))]);
    const { received } = await through(bashBolt(ECHO, { env: { LC_ALL: locale } }), tuples);
    expect(received).toEqual(tuples);
  });

  test("the script sees UTF-8, with U+FFFD for what bash cannot hold", async () => {
    const script = 'process() { storm_emit "$(printf %s "$1" | od -An -tx1 | tr -d " ")"; }';
    const { received } = await through(bashBolt(script), alone(["é€😀", "\0\ud800"]));
    expect(received).toEqual(alone(["c3a9e282acf09f9880", "efbfbdefbfbd"]));
  });

  test("bytes that are not UTF-8 arrive as U+FFFD", async () => {
    const { received } = await through(bashBolt("process() { storm_emit $'a\\377b'; }"), [["go"]]);
    expect(received).toEqual([["a\ufffdb"]]);
  });

  test("other values are arguments as JSON", async () => {
    const script = 'process() { for value; do storm_emit "$value"; done; }';
    const { received } = await through(bashBolt(script), [[2n ** 70n, -1.5, true, null, [], { a: [1, "]}"] }]]);
    expect(received.flat()).toEqual(["1180591620717411303424", "-1.5", "true", "null", "[]", '{"a":[1,"]}"]}']);
  });

  test("a forwarded tuple stays exact", async () => {
    const json = '[9007199254740993,1.0,-0.0,1e21,"\\u0000",{"__proto__":1}]';
    const outputs = ["a", "b", "c", "d", "e", "f"];
    const received = [];
    const graph = topology("exact")
      .spout("source", bashSpout(`next() { storm_emit_with --tuple '${json}'; storm_finish; }`, { outputs }))
      .bolt(
        "forward",
        { from: "source" },
        bashBolt('process() { storm_emit_with --tuple "$STORM_TUPLE"; }', { outputs }),
      )
      .bolt("show", { from: "forward" }, bashBolt('process() { storm_emit "$STORM_TUPLE"; }'))
      .bolt("sink", { from: "show" }, sinkInto(received));
    await runStrictly(graph);
    expect(received).toEqual([[json]]);
  });

  test("text and JSON mix in order", async () => {
    const script = `process() { storm_emit_with --json 1 --text 2 --json "$(jq -n '{a: [3]}')" -- 4; }`;
    const { received } = await through(bashBolt(script, { outputs: ["a", "b", "c", "d"] }), [["go"]]);
    expect(received).toEqual([[1, "2", { a: [3] }, "4"]]);
  });

  test("invalid JSON is reported, and fails the input even if the script goes on", async () => {
    const script = 'process() { storm_emit_with --json "$1" || true; }';
    const { received, verdicts, messages } = await through(bashBolt(script), alone(["", "{", "1 2", "word", "[1]"]));
    expect(verdicts).toEqual(["fail", "fail", "fail", "fail", "ack"]);
    expect(received).toEqual([[[1]]]);
    expect(messages).toContainEqual(expect.stringContaining('--json needs one JSON value, not "word"'));
  });

  test("text, numbers and forwarding start no jq", async () => {
    const resources = scratchFolder({ jq: "#!/bin/sh\nexit 1\n" });
    chmodSync(join(resources, "jq"), 0o755);
    const script = `PATH=$PWD:$PATH
      process() { storm_emit "$1"; storm_emit_with --json 1.5; storm_emit_with --tuple "$STORM_TUPLE"; }`;
    const { received } = await through(bashBolt(script), [[{ a: 1 }]], { resources });
    expect(received).toEqual(alone(['{"a":1}', 1.5, { a: 1 }]));
  });
});

describe("bolts", () => {
  test.each(["set +e", "set -e"])("the status of process is the verdict, with %s", async (option) => {
    const { verdicts, summary } = await through(bashBolt(`${option}; process() { return "$1"; }`), alone([0, 3, 0]));
    expect(verdicts).toEqual(["ack", "fail", "ack"]);
    expect(summary.components.map(({ restarts }) => restarts)).toEqual([0, 0, 0]);
  });

  test("under set -e, a failed command ends the call and fails the tuple", async () => {
    const script = 'inner() { "$1"; storm_emit inner; }; process() { inner "$1"; storm_emit outer; }';
    const { verdicts, received } = await through(bashBolt(script), alone(["false", "true", "false"]));
    expect(verdicts).toEqual(["fail", "ack", "fail"]);
    expect(received).toEqual(alone(["inner", "outer"]));
  });

  test("emits are anchored, from a pipeline too, unless unanchored", async () => {
    const script = `process() {
      if [[ $1 == anchored ]]; then echo refuse | while read -r word; do storm_emit "$word"; done
      else storm_emit_with --unanchored -- refuse; fi
    }`;
    const { verdicts } = await through(bashBolt(script), alone(["anchored", "unanchored"]));
    expect(verdicts).toEqual(["fail", "ack"]);
  });

  test("a manual bolt holds tuples, anchors to several and settles them later", async () => {
    const script = `process() {
      case $1 in
        hold) held=$STORM_ID ;;
        fail) storm_fail ;;
        *) storm_emit_with --anchor "$held" --anchor "$STORM_ID" -- "$1"; storm_ack "$held"; storm_ack ;;
      esac
    }`;
    const definition = bashBolt(script, { main: "storm_run_bolt --manual" });
    const { verdicts } = await through(definition, alone(["hold", "refuse", "hold", "fail", "fine"]));
    expect(verdicts).toEqual(["fail", "fail", "ack", "fail", "ack"]);
  });

  test("named and direct streams", async () => {
    const script =
      'process() { storm_emit_with --stream aimed --task 4 --task-ids -- "$1"; storm_log "to $STORM_TASK_IDS"; }';
    const definition = bashBolt(script, { streams: { aimed: ["value"] }, direct: ["aimed"] });
    const input = { stream: "aimed", grouping: "direct" };
    const { received, messages } = await through(definition, [["x"]], { input, sinks: 2 });
    expect(received).toEqual([["x"]]);
    expect(messages).toContain("to 4");
  });

  test("task ids come on request, and tuples that arrive meanwhile keep their order", async () => {
    const script = `process() { storm_emit_with --task-ids -- "$1"; storm_log "$1: \${STORM_TASK_IDS[*]}"; }`;
    const numbers = Array.from({ length: 30 }, (_, index) => index);
    const { messages } = await through(bashBolt(script), alone(numbers), { input: { grouping: "all" }, sinks: 2 });
    expect(messages.filter((message) => /^\d+:/.test(message))).toEqual(numbers.map((number) => `${number}: 3 4`));
  });

  test("ticks go to tick", async () => {
    const script = 'held=; process() { held=$STORM_ID; }; tick() { [[ ! $held ]] || storm_ack "$held"; held=; }';
    const config = { "topology.tick.tuple.freq.secs": 0.05 };
    const { verdicts } = await through(bashBolt(script, { config, main: "storm_run_bolt --manual" }), [["x"]]);
    expect(verdicts).toEqual(["ack"]);
  });

  test("config, context and the tuple's source", async () => {
    const script = `initialize() { greeting=$(storm_conf 'a/"b"'); }
      process() {
        storm_emit "$greeting $(storm_conf big) $(storm_conf absent fallback) $(storm_conf absent || echo failed)"
        storm_emit "$(storm_context componentid) from $STORM_COMPONENT $STORM_STREAM $STORM_TASK"
      }`;
    const { received } = await through(bashBolt(script, { config: { 'a/"b"': "héllo", big: 2n ** 64n } }), [["x"]]);
    expect(received.flat()).toEqual(["héllo 18446744073709551616 fallback failed", "bash from source default 4"]);
  });
});

describe("spouts", () => {
  test("ids come back exactly, and a spout can finish", async () => {
    const script = `verdicts=0
      activate() { storm_log activated; }
      next() {
        [[ \${sent-} ]] || { storm_emit_with --json-id 9007199254740993 -- fine; storm_emit_with --id 'a "b"' -- refuse; }
        sent=1
        ((verdicts < 2)) || storm_finish
      }
      ack() { storm_log "acked $1"; verdicts=$((verdicts + 1)); }
      fail() { storm_log "failed $1"; verdicts=$((verdicts + 1)); }`;
    const graph = topology("spout").spout("bash", bashSpout(script)).bolt("sink", { from: "bash" }, sinkInto([]));
    const { messages } = await runStrictly(graph);
    expect(messages).toEqual(expect.arrayContaining(["activated", "acked 9007199254740993", 'failed a "b"']));
  });
});

describe("the script's surroundings", () => {
  test("prints and subprocesses stay out of the protocol", async () => {
    const script = `process() { printf '{"command":"fail","id":"%s"}\\nend\\n' "$STORM_ID"; cat; storm_emit "$1"; }`;
    const { received, verdicts, messages } = await through(bashBolt(script), alone(["a", "b"]));
    expect(received).toEqual(alone(["a", "b"]));
    expect(verdicts).toEqual(["ack", "ack"]);
    expect(messages).toContain("end");
  });

  test("its IFS, globbing and variables are left alone", async () => {
    const script = `IFS=: text=mine line=mine index=mine; process() { storm_emit "$IFS $text $line $index" .*file; }`;
    const resources = scratchFolder({ ".a-file": "" });
    const { received } = await through(bashBolt(script, { outputs: ["a", "b"] }), [["a\\b"]], { resources });
    expect(received).toEqual([[": mine mine mine", ".a-file"]]);
  });

  test("logs keep their level", async () => {
    const { logs } = await through(bashBolt("process() { storm_log careful warn; storm_error broken; }"), [["x"]]);
    expect(logs).toContainEqual(expect.objectContaining({ level: "warn", message: "careful", component: "bash" }));
    expect(logs).toContainEqual(expect.objectContaining({ level: "error", message: expect.stringMatching("broken") }));
  });

  test("a storm.sh of the user's own wins, and may build on ours", async () => {
    const resources = scratchFolder({ "storm.sh": "source storm.sh; whose=mine" });
    const { received } = await through(bashBolt('process() { storm_emit "$whose"; }'), [["x"]], { resources });
    expect(received).toEqual([["mine"]]);
  });

  test("it exits at the end of its input", () => {
    const adapter = join(import.meta.dirname, "../../adapters/shell/storm.sh");
    const input = `${JSON.stringify({ conf: {}, context: {}, pidDir: scratchFolder() })}\nend\n`;
    const child = spawnSync("bash", ["-c", `source "$0"; ${ECHO}; storm_run_bolt`, adapter], {
      input,
      encoding: "utf8",
    });
    expect(child).toMatchObject({ status: 0, stdout: `{"pid":${child.pid}}\nend\n` });
  });

  test.each([
    ['process() { storm_abort "no database"; }', "no database"],
    ["proces() { :; }", "has no function `process`"],
    ["process() { storm_emit_with --steam x; }", 'has no option "--steam"'],
    ["process() { storm_emit_with --stream; }", "--stream needs a value"],
    ["process() { storm_log two words; }", 'has no level "words"'],
    ["process() { (storm_emit_with --task-ids -- x); }", "cannot work in a subshell"],
  ])("%s stops the run", async (script, message) => {
    await expect(through(bashBolt(script), [["x"]])).rejects.toThrow(message);
  });
});
