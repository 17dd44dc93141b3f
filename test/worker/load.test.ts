import { join } from "node:path";
import process from "node:process";
import { InvalidTopologyError, shellSpout, topology } from "shamal";
import { expect, test } from "vitest";
import { ExactNumber } from "../../src/values/value.ts";
import { loadTopology } from "../../src/worker/load.ts";
import { loadFiles } from "../support/load-files.ts";

const IMPORT = 'import { shellSpout, topology } from "shamal";\n';
const BUILD = 'topology("t").spout("s", shellSpout({ command: ["cat"] }))';
const built = (config = {}) => topology("t", { config }).spout("s", shellSpout({ command: ["cat"] }));

test.each(["t.ts", "t.mts", "t.js", "t.mjs"])("%s loads with nothing installed beside it", async (name) => {
  const { spec, folder, defaultResources } = await loadFiles({ [name]: `${IMPORT}export default ${BUILD};` });
  expect([spec.components.length, defaultResources]).toEqual([1, folder]);
});

test("a module's `shamal` is this very package", async () => {
  const { blueprint } = await loadFiles({
    "t.ts": `import { InvalidTopologyError, spout, topology } from "shamal";
      export default topology("t").spout("s", spout({ create: () => InvalidTopologyError }));`,
  });
  expect(blueprint.natives.get("s").create()).toBe(InvalidTopologyError);
});

test("resources/ beside the file is the default, and the working directory without a file", async () => {
  const { folder, defaultResources } = await loadFiles({
    "t.yaml": "spouts: [{id: s, command: cat}]",
    "resources/a": "",
  });
  expect(defaultResources).toBe(join(folder, "resources"));
  expect((await loadTopology(built())).defaultResources).toBe(process.cwd());
});

test("config is given to a function, plain, and overrides the topology's, exact", async () => {
  const rate = new ExactNumber("1.0");
  const { blueprint } = await loadTopology(async (config) => built({ rate: 5, seen: config.rate }), {
    config: { rate },
  });
  expect(blueprint.spec.config).toEqual({ rate, seen: 1 });
});

test("a bad override is blamed on its origin, not on the file", async () => {
  const options = { config: { "topology.workers": 0 }, configOrigin: "-c" };
  const { problems } = await loadFiles("spouts: [{id: s, command: cat}]\nconfig: {topology.workers: 1}", options);
  expect(problems).toEqual(['-c: config "topology.workers" is 0. It must be a whole number, 1 or more.']);
});

test.each([
  [{ "t.ts": "const a: number = 1;\nconst b = ;" }, "t.ts:2:11: syntax error: Unexpected token"],
  [{ "t.mjs": 'import "./a.mjs";', "a.mjs": "\n\nlet a = ;" }, "a.mjs:3:9: syntax error: Unexpected token"],
  [{ "t.ts": 'interface A {}\n\nthrow new RangeError("too far");' }, "t.ts:3: RangeError: too far"],
  [{ "t.ts": 'throw "text";' }, 't.ts: "text" was thrown'],
  [{ "t.ts": 'export default () => {\n  throw new Error("no rate");\n};' }, "t.ts:2: no rate"],
  [{ "t.ts": '\nimport "left-out";' }, 't.ts:2: cannot find the module "left-out"'],
  [{ "t.ts": 'import { topolgy } from "shamal";\ntopolgy();' }, "t.ts:2: TypeError: topolgy is not a function"],
  [{ "t.ts": "export const a = 1;" }, "t.ts: there is no default export"],
  [{ "t.ts": "export default () => {};" }, "t.ts: the default export returned undefined"],
  [{ "t.ts": `${IMPORT}export default ${BUILD}\n  .connect({ from: "s", to: "x" });` }, "t.ts:3: connect() leads"],
  [{ "t.json": "{}" }, "t.json: a topology's file name must end in one of .yaml"],
])("a failure gives the user's file and line: %#", async (files, start) => {
  const { problems } = await loadFiles(files);
  expect(problems.map((problem) => problem.slice(0, start.length))).toEqual([start]);
  expect(problems[0]).not.toContain("\n");
});

test("a filter is refused for a module, which would ignore it", async () => {
  const { problems } = await loadFiles({ "t.ts": "" }, { envFilter: true });
  expect(problems).toEqual([expect.stringContaining("filters apply only to YAML")]);
});
