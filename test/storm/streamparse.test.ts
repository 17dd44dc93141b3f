// What needs streamparse itself is in test/integration/streamparse.
import { join } from "node:path";
import { expect, test } from "vitest";
import { sourcesOf } from "../../src/multilang/sources.ts";
import { readStreamparse } from "../../src/storm/streamparse/read-streamparse.ts";
import { COMMAND, start } from "../cli/shamal.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

const project = (config) => ({ "topologies/t.py": "", "src/a.py": "", "config.json": config });
const TWO = '{"envs": {"dev": {}, "prod": {}}}';

test.each([
  [{ "topologies/t.py": "" }, undefined, "t.py: a Python topology belongs to a streamparse project"],
  [project("{"), undefined, "config.json: this file is not JSON"],
  [project("[]"), undefined, "It must be a JSON object"],
  [project("{}"), undefined, '"envs" must name an environment'],
  [project(TWO), undefined, '"envs" has "dev", "prod". Choose one with --environment.'],
  [project(TWO), "prd", 'Did you mean "prod"?'],
  [project('{"envs": {"a": {"options": 1}}}'), undefined, '"options" of the environment "a" is 1'],
  [project('{"serializer": "json", "envs": {"a": {"serializer": "xml"}}}'), undefined, '"serializer" is "xml"'],
  [{ "topologies/t.py": "", "config.json": TWO }, "dev", "keeps its components in src/"],
])("the project %j is refused", async (files, environment, message) => {
  await expect(readStreamparse(join(scratchFolder(files), "topologies/t.py"), { environment })).rejects.toThrow(
    message,
  );
});

test.each([
  ["PATH=/nowhere", "python3 cannot be started"],
  ["PYTHONPATH=hide", 'cannot find the module "streamparse". Run pip install streamparse "setuptools<81"'],
])("with %s, what is missing is named", async (variable, message) => {
  const files = {
    ...project(TWO),
    "hide/sitecustomize.py": "import sys; sys.path[:] = [p for p in sys.path if '-packages' not in p]",
  };
  const words = ["env", "VIRTUAL_ENV=", "CONDA_PREFIX=", variable, ...COMMAND, "validate", "topologies/t.py"];
  const { status, stderr } = await start([...words, "--environment", "dev"], files).ended;
  expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test("--watch follows the module of the class that streamparse_run is given", () => {
  const cwd = scratchFolder({ "bolts/count.py": "import helper", "bolts/other.py": "", "helper.py": "" });
  const sources = sourcesOf({ command: ["streamparse_run", "-s json bolts.count.Count"], cwd, env: {} }, false);
  expect(sources).toEqual([join(cwd, "bolts/count.py"), join(cwd, "helper.py")]);
});
