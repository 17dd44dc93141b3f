import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { shellBolt, topology } from "../../../src/index.ts";
import { numbers, Rig } from "../../support/child-rig.ts";
import { listSpout } from "../../support/simulation.ts";
import { bareVenvPython, stockClientsDir } from "../support/tools.ts";

const ON = { config: { "shamal.use.adapters": true } };

const PYTHON = `
import storm
class Echo(storm.BasicBolt):
    def process(self, tup): storm.emit(tup.values)
Echo().run()`;
const RUBY = `
class Echo < Storm::Bolt
  def process(tup); emit(tup.values, anchor: tup); ack(tup); end
end
Echo.new.run`;
const NODE = `
const echo = new storm.BasicBolt();
echo.process = function (tup, done) { this.emit({ tuple: tup.values, anchorTupleId: tup.id }, () => done()); };
echo.run();`;

function stockRig() {
  const rig = new Rig();
  cpSync(stockClientsDir, rig.folder, { recursive: true });
  return rig;
}

describe.each([
  ["import storm", "storm.py", bareVenvPython, "py", PYTHON],
  ['require "./storm"', "storm.rb", "ruby", "rb", `require "./storm"${RUBY}`],
  ["require_relative", "storm.rb", "ruby", "rb", `require_relative "storm"${RUBY}`],
  ["require('./storm')", "storm.js", "node", "cjs", `const storm = require('./storm');${NODE}`],
  ["import from", "storm.js", "node", "mjs", `import storm from "./storm.js";${NODE}`],
])("%s beside Storm's %s", (_form, client, interpreter, extension, source) => {
  test("gets our adapter with the setting, and is told that the copy is set aside", async () => {
    const rig = stockRig();
    const { clean } = await rig.bolt(rig.script(interpreter, extension, source), numbers(100), ON);
    expect([rig.received, clean, rig.complaints]).toEqual([numbers(100), true, []]);
    expect(rig.log).toContain("speaks the batched dialect");
    expect(rig.at("info")).toEqual([expect.stringContaining(`take the place of ${client}:`)]);
  });

  test("gets that copy without, and the run names the flag once", async () => {
    const rig = stockRig();
    const child = shellBolt({ ...rig.script(interpreter, extension, source), outputs: ["value"] });
    const built = topology("t")
      .spout("source", listSpout(numbers(1)))
      .bolt("a", { from: "source" }, child)
      .bolt("b", { from: "source" }, child);
    await rig.run(built);
    expect(rig.log).not.toContain("batched dialect");
    expect(rig.at("info")).toEqual([expect.stringMatching(`faster than Storm's ${client}, .* --use-adapters`)]);
  });
});

test.each([
  ["storm.py", 'NAME = "mine"', bareVenvPython, "py", "import storm; print(storm.NAME)"],
  ["storm.rb", 'NAME = "mine"', "ruby", "rb", 'require "./storm"; puts NAME'],
  ["storm.js", 'exports.name = "mine"', "node", "cjs", 'console.log(require("./storm").name)'],
])("an unrelated %s is left alone", async (file, text, interpreter, extension, source) => {
  const rig = new Rig();
  rig.file(file, text);
  await rig.spout({ ...rig.script(interpreter, extension, source), lines: "text" }, ON);
  expect(rig.received).toEqual([["mine"]]);
});

test("a component that turns the setting off keeps its copy, and gets no notice", async () => {
  const rig = stockRig();
  const child = { ...rig.script(bareVenvPython, "py", PYTHON), config: { "shamal.use.adapters": false } };
  await rig.bolt(child, numbers(1), ON);
  expect([rig.log.includes("speaks plain multilang"), rig.at("info")]).toEqual([true, []]);
});

test("a copy that no script asks for gets no notice", async () => {
  const rig = stockRig();
  await rig.bolt({ command: ["cat"], lines: "text" }, [["a"]]);
  expect(rig.at("info")).toEqual([]);
});

test.each([
  ["runs", 'import builtins; builtins.greeting = "hello"', "hello"],
  ["has its failure reported by Python", "import no_such_module", "No module named 'no_such_module'"],
])("the user's own sitecustomize %s", async (_what, text, expected) => {
  const rig = stockRig();
  mkdirSync(join(rig.folder, "site"));
  rig.file("site/sitecustomize.py", text);
  const child = rig.script(bareVenvPython, "py", `import builtins; print(vars(builtins).get("greeting"))${PYTHON}`);
  await rig.bolt({ ...child, env: { PYTHONPATH: "site" } }, numbers(1), ON);
  expect(rig.log).toContain(expected);
  expect(rig.log).toContain("speaks the batched dialect");
});
