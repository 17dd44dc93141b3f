import { expect, onTestFinished, test } from "vitest";
import { basicBolt, bolt, run, shellBolt, topology } from "../../src/index.ts";
import { testTopology } from "../../src/testing/index.ts";
import { loadTopology } from "../../src/worker/load.ts";
import { numbers, Rig } from "../support/child-rig.ts";
import { listSpout } from "../support/simulation.ts";

const idle = basicBolt({ create: () => ({ execute() {} }) });

function pipeline(options, work = idle, rows = numbers(3)) {
  return topology("t", options).spout("source", listSpout(rows)).bolt("work", { from: "source" }, work);
}

function recorder(names) {
  const events = [];
  const hooks = Object.fromEntries(names.map((name) => [name, (event) => events.push([name, event])]));
  const of = (name, component) =>
    events.filter(([each, event]) => each === name && event.component === component).map(([, event]) => event);
  return { events, hooks, of };
}

test("hooks hear of all that a shell bolt and its spout do, between start and shutdown", async () => {
  const rig = new Rig();
  const child = rig.storm(`
    @storm.bolt
    def work(value):
        if value == 1: raise ValueError("no ones")
        return value * 10
    work.run()`);
  const { events, hooks, of } = recorder(["start", "shutdown", "emit", "execute", "ack", "fail", "error"]);
  await rig.run(pipeline({ hooks: [hooks] }, shellBolt({ outputs: ["tens"], ...child })));
  const inputs = (name) => of(name, "work").map(({ tuple }) => tuple.get("value"));
  expect([inputs("execute"), inputs("ack"), inputs("fail")]).toEqual([[0, 1, 2], [0, 2], [1]]);
  expect(of("emit", "work").map(({ values }) => values)).toEqual([[0], [20]]);
  expect(of("emit", "source")[0]).toMatchObject({ stream: "default", values: [0], targets: [3], messageId: 0 });
  expect(of("ack", "source").map(({ messageId }) => messageId)).toEqual([0, 2]);
  expect(of("fail", "source")).toMatchObject([{ messageId: 1, isTimeout: false, latencyMs: expect.any(Number) }]);
  expect(of("error", "work")).toMatchObject([{ task: 3, message: expect.stringContaining("ValueError: no ones") }]);
  expect([events[0], events.at(-1)]).toMatchObject([
    ["start", { topology: "t", tasks: [{ component: "source" }, { component: "work", task: 3 }] }],
    ["shutdown", {}],
  ]);
});

test("a timeout is told from a fail, and ticks are not heard of", async () => {
  const { hooks, of } = recorder(["execute", "ack", "fail"]);
  const holding = bolt({ config: { "topology.tick.tuple.freq.secs": 1 }, create: () => ({ execute() {}, tick() {} }) });
  const running = await testTopology(pipeline({ hooks: [hooks] }, holding));
  onTestFinished(() => running.stop());
  await running.feed("source", [[1]]);
  await running.advance(40_000);
  expect(of("fail", "source")).toMatchObject([{ isTimeout: true }]);
  expect([of("execute", "work").length, of("ack", "work").length]).toEqual([1, 0]);
});

test("a hook that throws or rejects is logged once, and harms neither a tuple nor another hook", async () => {
  const rig = new Rig();
  const throwing = () => JSON.parse("{");
  const broken = { start: throwing, execute: throwing, ack: async () => throwing(), metrics: throwing };
  const { hooks, of } = recorder(["ack"]);
  const summary = await rig.run(pipeline({ hooks: [broken, hooks] }));
  expect([summary.error, of("ack", "source").length]).toEqual([undefined, 3]);
  const failed = rig.complaints.map((message) => /^the hook "(\w+)" failed.*SyntaxError/.exec(message)?.[1]);
  expect(failed.sort()).toEqual(["ack", "ack", "execute", "metrics", "start"]);
});

test("a class's instance keeps its state, and config can turn hooks off", async () => {
  class Tally {
    executed = 0;
    execute() {
      this.executed++;
    }
  }
  const tally = new Tally();
  await run(pipeline({ hooks: [tally] }));
  await run(pipeline({ hooks: [tally] }), { config: { "shamal.hooks": false } });
  expect(tally.executed).toBe(3);
});

const own = (entry) => ({ config: { "shamal.metrics.consumers": [entry] } });

test.each([
  [{ hooks: [() => {}] }, 'item 1 of "hooks" is a function. It must be an object with some of the functions start,'],
  [{ hooks: [{ exeucte() {} }] }, 'has the unknown option "exeucte". Did you mean "execute"?'],
  [{ hooks: [{ ack: 3 }] }, 'has "ack" as 3. It must be a function.'],
  [{ hooks: [{ metrics() {}, whitelist: "a" }] }, 'has the whitelist "a". It must be a list of regular expressions'],
  [own({}), 'item 1 of config "shamal.metrics.consumers" must have either a "command", or "log: true".'],
  [own({ command: "cat" }), 'has the command "cat". It must be a list of text'],
  [own({ log: true, blacklist: ["("] }), 'has "(" in its blacklist. Invalid regular expression'],
  [own("log"), "It must be a list of maps."],
  [{ config: { "shamal.trace.otlp.endpoint": "localhost:4318" } }, "It must be an HTTP address"],
])("%o is refused", async (options, message) => {
  await expect(loadTopology(pipeline(options))).rejects.toThrow(message);
});
