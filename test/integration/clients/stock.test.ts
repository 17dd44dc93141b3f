import { cpSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { bolt, shellBolt, shellSpout, topology } from "../../../src/index.ts";
import { AWKWARD, numbers, Rig, statsOf } from "../../support/child-rig.ts";
import { bareVenvPython, stockClientsDir } from "../support/tools.ts";

const inPython = (rig, source) => rig.storm(source, bareVenvPython);
const inRuby = (rig, source) => rig.script("ruby", "rb", `require "./storm"\n${source}`);
const inNode = (rig, source) => rig.script("node", "js", `const storm = require("./storm");\n${source}`);

/** Each bolt echoes its input and logs the task ids. Each spout emits the values in a file, as their own ids. */
const CLIENTS = {
  "storm.py": {
    holds: AWKWARD,
    bolt: (rig) =>
      inPython(
        rig,
        `
      class Echo(storm.Bolt):
          def process(self, tup):
              if tup.values == ["throw"]: raise ValueError("cannot take it")
              print("printed"); storm.logDebug(f"to {storm.emit(tup.values, anchors=[tup])}"); storm.ack(tup)
      Echo().run()`,
      ),
    spout: (rig) =>
      inPython(
        rig,
        `
      class Source(storm.Spout):
          todo = json.load(open("values.json"))
          def nextTuple(self):
              if self.todo: value = self.todo.pop(0); storm.emit([value], id=value)
          def ack(self, id): storm.emit([["ack", id]])
          def fail(self, id): storm.emit([["fail", id]])
      Source().run()`,
      ),
  },
  "storm.rb": {
    // Ruby's JSON has no lone surrogates, and spells 1e21 its own way.
    holds: AWKWARD.filter((text) => !/ud800|1e\+21/.test(text)),
    bolt: (rig) =>
      inRuby(
        rig,
        `
      class Echo < Storm::Bolt
        def process(tup)
          raise "cannot take it" if tup.values == ["throw"]
          puts "printed"; logDebug("to #{emit(tup.values, anchor: tup)}"); ack(tup)
        end
      end
      Echo.new.run`,
      ),
    spout: (rig) =>
      inRuby(
        rig,
        `
      class Source < Storm::Spout
        TODO = JSON.parse(File.read("values.json"))
        def nextTuple; TODO.shift(1).each { |value| emit([value], id: value) }; end
        def ack(id); emit([["ack", id]]); end
        def fail(id); emit([["fail", id]]); end
      end
      Source.new.run`,
      ),
  },
  "storm.js": {
    // Its own JSON.parse alters numbers and the order of keys.
    holds: AWKWARD.filter((text) => text.startsWith('"')),
    bolt: (rig) =>
      inNode(
        rig,
        `
      const echo = new storm.BasicBolt();
      echo.initialize = function (conf, context, done) { this.logDebug("before my pid"); done(); };
      echo.process = function (tup, done) {
        if (tup.values[0] === "throw") throw new Error("cannot take it");
        console.log("printed");
        this.emit({ tuple: tup.values, anchorTupleId: tup.id }, (ids) => { this.logDebug("to", ids); done(); });
      };
      echo.run();`,
      ),
    spout: (rig) =>
      inNode(
        rig,
        `
      const [source, todo] = [new storm.Spout(), require("./values.json")];
      source.activate = source.deactivate = (done) => done();
      source.nextTuple = function (done) {
        if (todo.length === 0) return done();
        setImmediate(() => this.emit({ tuple: [todo[0]], id: todo[0] }, () => { todo.shift(); done(); }));
      };
      for (const name of ["ack", "fail"]) source[name] = (id, done) => source.emit({ tuple: [[name, id]] }, done);
      source.run();`,
      ),
  },
};

function stockRig() {
  const rig = new Rig();
  cpSync(stockClientsDir, rig.folder, { recursive: true });
  return rig;
}

const C_LOCALE = { "topology.environment": { LC_ALL: "C", PYTHONCOERCECLOCALE: "0", PYTHONUTF8: "0" } };
const canonical = (text) =>
  text.replace(/\\u(d83d|de00|00e9|2028)/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));

describe.each(Object.entries(CLIENTS))("Storm's own %s", (_name, client) => {
  test("[ci] as a bolt emits, prints, gets its task ids and acks", async () => {
    const rig = stockRig();
    const { clean } = await rig.bolt(client.bolt(rig), numbers(3000));
    expect([rig.received, rig.verdicts.length, clean, rig.complaints]).toEqual([numbers(3000), 3000, true, []]);
    expect(rig.at("debug").filter((text) => text === "to [3]")).toHaveLength(3000);
    expect(rig.at("info")).toEqual([expect.stringContaining("--use-adapters"), ...new Array(3000).fill("printed")]);
    expect(rig.log).toContain("speaks plain multilang");
  });

  test("as a bolt that throws has its error shown, and is restarted", async () => {
    const rig = stockRig();
    const summary = await rig.bolt(client.bolt(rig), [["throw"], ["next"]], {
      config: { "topology.max.spout.pending": 1 },
    });
    expect([rig.verdicts, statsOf(summary, "child").restarts]).toEqual([
      [
        ["fail", 0],
        ["ack", 1],
      ],
      1,
    ]);
    expect(rig.at("error").join()).toMatch(/in hand: \["throw"\]/);
    expect(rig.at("error").join()).toContain("cannot take it");
  });

  test("as a spout emits each value once, and hears each verdict", async () => {
    const rig = stockRig();
    rig.file("values.json", JSON.stringify(numbers(1000).flat()));
    const heard = [];
    function execute(tuple, out) {
      const value = tuple.get("value");
      if (Array.isArray(value)) heard.push(value);
      out[value % 2 ? "fail" : "ack"](tuple);
    }
    await rig.spout(client.spout(rig), { sink: bolt({ create: () => ({ execute }) }), exitWhenIdleSecs: 0.5 });
    expect([heard, rig.complaints]).toEqual([numbers(1000).map(([n]) => [n % 2 ? "fail" : "ack", n]), []]);
  });

  test("keeps awkward values, as values and as ids, under LC_ALL=C", async () => {
    const rig = stockRig();
    rig.file("values.json", `[${client.holds}]`);
    const built = topology("t")
      .spout("source", shellSpout({ ...client.spout(rig), outputs: ["value"] }))
      .bolt("echo", { from: "source" }, shellBolt({ ...client.bolt(rig), outputs: ["value"] }))
      .bolt("sink", { from: "echo" }, rig.sink);
    await rig.run(built, { config: C_LOCALE, exitWhenIdleSecs: 0.5 });
    const expected = client.holds.map(canonical).flatMap((text) => [`[${text}]`, `[["ack",${text}]]`]);
    expect([rig.texts.sort(), rig.complaints]).toEqual([expected.sort(), []]);
  });
});

test("a storm.js spout that keeps the default activate is pointed to the setting, and runs with it", async () => {
  const source = `
    const source = new storm.Spout();
    source.nextTuple = (done) => source.emit({ tuple: [1] }, done);
    source.run();`;
  const [stuck, cured] = [stockRig(), stockRig()];
  const { error } = await stuck.spout(inNode(stuck, source), { config: { "topology.subprocess.timeout.secs": 1 } });
  expect(error.message).toContain("set shamal.multilang.spout.activation to false");
  const config = { "shamal.multilang.spout.activation": false };
  await cured.spout(inNode(cured, source), { config, durationSecs: 0.2 });
  expect([cured.received[0], cured.complaints]).toEqual([[1], []]);
});

test("an async storm.js bolt under a flat-out spout holds no more than the cap", async () => {
  const rig = stockRig();
  const child = inNode(
    rig,
    `
    const [slow, queue] = [new storm.BasicBolt(), []];
    slow.process = (tup, done) => { if (queue.push(done) > 300) throw new Error("swollen"); };
    setInterval(() => queue.splice(0, 5).forEach((done) => done()), 1).unref();
    slow.run();`,
  );
  const summary = await rig.bolt(child, numbers(3000), {
    tracked: false,
    config: { "shamal.multilang.max.unsettled": 300 },
  });
  expect([statsOf(summary, "child").acked, rig.complaints]).toEqual([3000, []]);
});
