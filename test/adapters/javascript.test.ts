import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { numbers, Rig } from "../support/child-rig.ts";
import { adapterContract, DIALECTS, fanOut } from "./adapter-contract.ts";

const child = (rig, source) => rig.script("node", "js", `const storm = require('./storm');\n${source}`);

/** A bolt in the old style, whose `process` has this body. */
const boltOf = (body) => `
function B() { storm.BasicBolt.call(this); }
B.prototype = Object.create(storm.BasicBolt.prototype);
B.prototype.process = function (tup, done) { ${body} };
new B().run();`;
const ECHO = "this.emit({ tuple: tup.values, anchorTupleId: tup.id }, function () {});";

adapterContract({
  child,
  page: "javascript-adapter",
  language: "js",
  pageFiles: ["lines.mjs", "split.cjs", "shout.cjs"],
  scripts: {
    echo: boltOf(`${ECHO} done();`),
    naturalEcho: "storm.bolt(async (fields) => fields);",
    logsRoutesOf10000: boltOf(`
      const routes = [];
      for (let n = 0; n < 10000; n++) this.emit({ tuple: [n] }, (ids) => routes.push(ids));
      this.emit({ tuple: [0] }, () => { this.log(routes); done(); });`),
    reusesItsArray: boltOf(`
      const reused = [{ n: [] }];
      for (let n = 0; n < 100; n++) { reused[0].n[0] = n; this.emit({ tuple: reused }); }
      done();`),
    prints: `console.log("early");${boltOf(`
      console.log('{"command": "ack"}');
      require("child_process").execSync("cat; echo end", { stdio: "inherit" });
      done();`)}`,
    failOnZero: [
      ["a throw", boltOf("if (!tup.values[0]) null.x; done();"), /TypeError: Cannot read[\s\S]*child1\.js:5/],
      [
        "a rejection",
        "class B extends storm.BasicBolt { async process(tup, done) { await 0; 1n / BigInt(tup.values[0]); done(); } }\nnew B().run();",
        /Division by zero[\s\S]*child1\.js:2/,
      ],
      [
        "an emit that cannot be serialized",
        boltOf("const loop = []; loop.push(loop); this.emit({ tuple: [tup.values[0] || loop] }); done();"),
        /contains itself[\s\S]*child1\.js:5/,
      ],
      [
        "a misspelt field",
        "storm.bolt(async function* ({ value }) { yield value ? { value } : { valeu: 0 }; });",
        /emitted the fields \[valeu\], but the stream default has \[value\]/,
      ],
    ],
    joins: boltOf(`
      (this.held ??= []).push(tup);
      if (this.held.length < 2) return;
      const anchorTupleId = this.held.map(({ id }) => id);
      this.emit({ tuple: ["both"], stream: "named", anchorTupleId });
      this.emitDirect({ tuple: ["direct"], stream: "chosen", task: 4, anchorTupleId });
      for (const each of this.held) this.ack(each);`),
    ticks: "storm.bolt(() => {}, { tick: ({ tuple: t }) => [[t.component, t.stream, t.task, t.values]] });",
    checksItsIds: `
      const ids = [0, "", "7", 1.5, -0, NaN, 2 ** 60, 5n, 2n ** 64n, "é\\ud800", [1, { a: 2n ** 64n }], false];
      const [source, heard] = [new storm.Spout(), []];
      source.nextTuple = (done) => { for (const id of ids) source.emit({ tuple: [1], id }); storm.finish(); done(); };
      source.ack = (id, done) => {
        if (heard.push(id) === ids.length) { require("assert").deepStrictEqual(heard, ids); source.log("all the same"); }
        done();
      };
      source.run();`,
    countsUntilFailed: `
      const source = new storm.Spout();
      let count = 0;
      source.nextTuple = (done) => source.emit({ tuple: [1], id: ++count }, done);
      source.fail = (id, done) => { source.log(count); storm.finish(); done(); };
      source.run();`,
    aborts: boltOf("storm.abort('no such table');"),
    source:
      "storm.spout(async function* ({ conf }) { for (let value = 0; value < conf.count; value++) yield { value }; });",
    stalledSource: "storm.spout(async function* () { yield 1; await new Promise(() => {}); });",
    brokenSource: "storm.spout(function* () { yield 1; throw new Error('disk on fire'); });",
    stallAt499: [
      ["in a loop", boltOf(`${ECHO} while (tup.values[0] === 499 && !require("fs").existsSync("go")); done();`)],
    ],
    lingers: `
      setInterval(() => {}, 1000);
      storm.BasicBolt.prototype.initialize = function (conf, context, done) { this.log("ready"); setImmediate(done); };
      ${boltOf("console.log('printed'); storm.finish(); done();")}`,
  },
});

describe.each(DIALECTS)("in %s", (_dialect, config) => {
  test("a callback gets its task ids however it takes them, in order, and after emit has returned", async () => {
    const rig = new Rig();
    const source = boltOf(`
      const heard = [];
      this.emit({ tuple: [0] }, (...rest) => heard.push(rest[0]));
      this.emit({ tuple: [0] }, () => heard.push("none"));
      this.emit({ tuple: [1] }, function () { heard.push(arguments[0]); });
      this.emit({ tuple: [0] }, (ids = []) => heard.push(ids));
      this.emit({ tuple: [1] }, function () { heard.push(arguments[0]); }.bind(this));
      this.emit({ tuple: [1] }, () => { this.log(heard); done(); });
      heard.push("returned");`);
    await fanOut(rig, child(rig, source), numbers(1), { config });
    expect([rig.at("info"), rig.complaints]).toEqual([['["returned",[3],"none",[4],[3],[4]]'], []]);
  });

  test("an async spout is never re-entered, even when commands are pipelined", async () => {
    const rig = new Rig();
    const source = `
      const source = new storm.Spout();
      let [busy, sent, acked] = [false, 0, 0];
      function slowly(done, work) {
        if (busy) throw new Error("re-entered");
        busy = true;
        setImmediate(() => { work(); busy = false; done(); });
      }
      source.nextTuple = (done) => slowly(done, () => sent < 300 && source.emit({ tuple: [sent], id: sent++ }));
      source.ack = (id, done) => slowly(done, () => ++acked === 300 && storm.finish());
      source.run();`;
    await rig.spout(child(rig, source), { config: { ...config, "shamal.multilang.spout.pipelining": true } });
    expect([rig.received, rig.complaints]).toEqual([numbers(300), []]);
  });

  test.each([1, 4])("an async function has up to %i calls in progress", async (concurrency) => {
    const rig = new Rig();
    const source = `
      let running = 0;
      storm.bolt(async () => {
        const atStart = ++running;
        await new Promise((resolve) => setTimeout(resolve, 2));
        running--;
        return atStart;
      }, { concurrency: ${concurrency} });`;
    await rig.bolt(child(rig, source), numbers(100), { config });
    expect([Math.max(...rig.received.flat()), rig.verdicts.length]).toEqual([concurrency, 100]);
  });

  test("an uncaught error is reported, and ends the child", async () => {
    const rig = new Rig();
    await rig.bolt(child(rig, boltOf("setImmediate(() => { throw new Error('late'); });")), numbers(1), { config });
    expect(rig.verdicts).toEqual([["fail", 0]]);
    expect(rig.at("error").join()).toMatch(/Error: late\n.*child1\.js:5[\s\S]*exited with code 1/);
  });
});

describe.each([
  ["js", "const storm = require('./storm');", "storm.js"],
  ["js", "const storm = require('./storm');", "storm/index.js"],
  ["js", "const storm = require('./storm.js');", "storm.js"],
  ["js", "const storm = require('storm');", "node_modules/storm/index.js"],
  ["mjs", "import storm from './storm';", "storm.js"],
  ["mjs", "import * as storm from 'storm';", "node_modules/storm/index.js"],
])("in a .%s file, %s", (extension, line, own) => {
  const source = `${line}\nstorm.bolt(() => globalThis.preloaded);`;

  test("finds the adapter, and the user's NODE_OPTIONS still hold", async () => {
    const rig = new Rig();
    const env = { NODE_OPTIONS: `--require ./${rig.file("first.js", "globalThis.preloaded = 'yes';")}` };
    await rig.bolt({ ...rig.script("node", extension, source), env }, numbers(1));
    expect([rig.received, rig.complaints, rig.at("info")]).toEqual([[["yes"]], [], []]);
  });

  test(`finds the user's own ${own}, even if that is broken`, async () => {
    const rig = new Rig();
    mkdirSync(join(rig.folder, own, ".."), { recursive: true });
    rig.file(own, "require('my-own-dependency');");
    const { error } = await rig.bolt(rig.script("node", extension, source), []);
    expect([error.message, rig.log]).toEqual([
      expect.stringContaining("could not start"),
      expect.stringContaining("Cannot find module 'my-own-dependency'"),
    ]);
  });
});

test("the adapter's own tests pass", () => {
  const file = join(import.meta.dirname, "../../adapters/javascript/test/storm.test.cjs");
  const { status, stdout } = spawnSync("node", ["--test", "--test-reporter=tap", file], { encoding: "utf8" });
  expect([status, stdout]).toEqual([0, expect.stringMatching(/^# pass [1-9]\d*$/m)]);
});
