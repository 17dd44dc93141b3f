import process from "node:process";
import { describe, expect, test } from "vitest";
import { bolt } from "../../src/index.ts";
import { queuesCommands } from "../../src/multilang/known-clients.ts";
import { numbers, Rig, statsOf } from "../support/child-rig.ts";

/** A plain spout that runs `body` for each command, with `name` and `id` set, and then syncs. */
const commands = (body) => `
handshake(); count = 0
while True:
    each = command(); name, id = each["command"], each["id"]
    ${body.trim().replace(/\n\s*/g, "\n    ")}
    send(command="sync")`;

describe.each([true, false])("with pipelining %s", (pipelining) => {
  const config = { "shamal.multilang.spout.pipelining": pipelining };

  test("a spout hears activate, next, its verdicts and deactivate", async () => {
    const rig = new Rig();
    const child = rig.plain(
      commands(`
      log(f"{name} {json.dumps(id)}")
      if name == "next": emit([0], id=0); emit([1], id=""); emit([2]); send(command="finish")`),
    );
    const sink = bolt({
      create: () => ({ execute: (tuple, out) => (tuple.get("value") === 0 ? out.ack(tuple) : out.fail(tuple)) }),
    });
    await rig.spout(child, { config, sink });
    expect(rig.at("info")).toEqual(['activate ""', 'next ""', "ack 0", 'fail ""', 'deactivate ""']);
  });

  test.each([
    ["zero ackers", { "topology.acker.executors": 0 }, ""],
    ["an extra sync in each turn", {}, 'send(command="sync")'],
  ])("it works with %s", async (_name, more, extra) => {
    const rig = new Rig();
    const child = rig.plain(
      commands(`
      if name == "next" and count < 200: assert emit([count], id=count) == [${"topology.acker.executors" in more ? 2 : 3}]; count += 1
      ${extra}`),
    );
    const summary = await rig.spout(child, { config: { ...config, ...more }, exitWhenIdleSecs: 0.5 });
    expect([rig.received, statsOf(summary, "child").acked, rig.complaints]).toEqual([numbers(200), 200, []]);
  });

  test("max spout pending holds", async () => {
    const rig = new Rig();
    const child = rig.plain(
      commands(`
      if name == "next": emit([0], id=1); count += 1; assert count <= 5
      if name == "ack": count -= 1`),
    );
    void rig.spout(child, { config: { ...config, "topology.max.spout.pending": 5 } });
    await expect.poll(() => rig.received.length).toBeGreaterThan(300);
    expect([(await rig.stop()).clean, rig.complaints]).toEqual([true, []]);
  });
});

test("a client that is not known to be sequential gets one command at a time", async () => {
  const rig = new Rig();
  const child = rig.script(
    process.versions.deno ? "node" : process.execPath,
    "cjs",
    `
    const send = (message) => process.stdout.write(JSON.stringify(message) + "\\nend\\n");
    let [busy, count] = [false, 0];
    require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      if (line === "end") return;
      const { command } = JSON.parse(line);
      if (!command) return send({ pid: process.pid });
      if (busy) throw new Error("re-entered");
      busy = true;
      setImmediate(() => {
        if (command === "next") send(count < 300 ? { command: "emit", tuple: [count], id: count++, need_task_ids: false } : { command: "finish" });
        busy = false;
        send({ command: "sync" });
      });
    });`,
  );
  await rig.spout(child);
  expect([rig.received, rig.complaints]).toEqual([numbers(300), []]);
});

describe.each([
  ["dies on activate", 'if name.endswith("activate"): sys.exit("unknown command")'],
  ["never syncs after activate", 'if name.endswith("activate"): continue'],
])("an older spout that %s", (_name, old) => {
  const source = commands(`${old}\nif name == "next" and count == 0: emit([1]); count = 1`);
  const config = { "topology.subprocess.timeout.secs": 0.75 };

  test("stops the run with an error that points to the setting", async () => {
    const rig = new Rig();
    const { error } = await rig.spout(rig.plain(source), { config });
    expect(error.message).toMatch(/could not start[\s\S]*set shamal\.multilang\.spout\.activation to false/);
  });

  test("runs with that setting", async () => {
    const rig = new Rig();
    await rig.spout(
      { ...rig.plain(source), config: { "shamal.multilang.spout.activation": false } },
      { config, exitWhenIdleSecs: 0.2 },
    );
    expect([rig.received, rig.complaints]).toEqual([[[1]], []]);
  });
});

test.each([
  ["idle", "pass", {}],
  ["throttled", 'if name == "next": emit([1], id=1)', { "topology.max.spout.pending": 1 }],
  ["finished", 'if name == "next": emit([1], id=1); send(command="finish")', {}],
])("a spout that is %s, and then deactivated, is never declared dead", async (_name, body, config) => {
  const rig = new Rig();
  const sink = bolt({ create: () => ({ execute: (tuple, out) => void setTimeout(() => out.ack(tuple), 3000) }) });
  const summary = await rig.spout(rig.plain(commands(body)), {
    sink,
    durationSecs: 1.5,
    config: { ...config, "topology.subprocess.timeout.secs": 0.75 },
  });
  expect([summary.clean, rig.pids().length, rig.complaints]).toEqual([true, 1, []]);
});

test("a spout that hangs in a turn is replaced", async () => {
  const rig = new Rig();
  const child = rig.plain(commands('if name == "next": time.sleep(600) if first_life() else send(command="finish")'));
  await rig.spout(child, { config: { "topology.subprocess.timeout.secs": 0.75 } });
  expect(rig.at("error")).toEqual([expect.stringContaining('did not send a sync after "next"')]);
});

test("a spout that crashes restarts, and gets no verdict for ids that its new process never sent", async () => {
  const rig = new Rig();
  const child = rig.plain(
    commands(`
    if name == "ack": log(f"ack {id}")
    if name == "next" and first_life(): emit(["old"], id="old"); sys.exit(1)
    if name == "next": emit(["new"], id="new"); send(command="finish")`),
  );
  const held = [];
  const execute = (tuple, out) => void (held.push(tuple) === 2 && held.map((each) => out.ack(each)));
  const summary = await rig.spout(child, { sink: bolt({ create: () => ({ execute }) }) });
  expect([rig.at("info"), statsOf(summary, "child").restarts, summary.clean]).toEqual([["ack new"], 1, true]);
});

test("a spout's refused emit fails, and it gets its reply", async () => {
  const rig = new Rig();
  const child = rig.plain(
    commands(`
    if name == "fail": log(f"fail {id}")
    if name == "next": assert emit([1, 2], id=7) == []; send(command="finish")`),
  );
  expect((await rig.spout(child)).clean).toBe(false);
  expect([rig.at("info"), rig.at("error")]).toEqual([
    ["fail 7"],
    [expect.stringContaining("declares 1 field, [value]")],
  ]);
});

test("a sync that follows an error ends the turn", async () => {
  const rig = new Rig();
  const child = rig.plain(
    commands('if name == "next": count += 1; send(command="finish" if count > 2 else "error", msg="retrying")'),
  );
  await rig.spout(child, { config: { "topology.subprocess.timeout.secs": 0.75 } });
  expect([rig.pids().length, rig.complaints]).toEqual([1, ["retrying", "retrying"]]);
});

test("a hand-written spout may take the message after its emit for the task ids", async () => {
  const rig = new Rig();
  const body =
    'if name == "next" and count < 300: send(command="emit", tuple=[count], id=count); assert read() == [3]; count += 1';
  await rig.spout(rig.plain(commands(body)), { exitWhenIdleSecs: 0.3 });
  expect([rig.received.length, rig.complaints]).toEqual([300, []]);
});

test.each([
  ["s.py", "import os, storm", true],
  ["s.py", "from streamparse import Spout", true],
  ["s.py", "from pystorm.spout import Spout", true],
  ["s.py", "import json  # speaks to Storm\nstorm = 1", false],
  ["s.rb", 'require "./storm"', true],
  ["s.rb", 'require "json"', false],
  ["s.js", 'require("./storm")', false],
  ["./s", "#!/usr/bin/env python3\nimport storm", true],
  ["./s", "#!/usr/bin/env node\nrequire('./storm')", false],
])("whether %s with %j queues its commands", (name, text, expected) => {
  const rig = new Rig();
  expect(queuesCommands({ command: [rig.file(name, text)], cwd: rig.folder, env: {} })).toBe(expected);
});

test("a spout with a slow ack is not taken for hung", async () => {
  const rig = new Rig();
  const child = rig.storm(`
    class S(storm.Spout):
        def nextTuple(self): [storm.emit([n], id=n) for n in range(400)]; storm.finish()
        def ack(self, id): time.sleep(0.005)
    S().run()`);
  await rig.spout(child, { config: { "topology.subprocess.timeout.secs": 1 } });
  expect([rig.received.length, rig.complaints]).toEqual([400, []]);
});
