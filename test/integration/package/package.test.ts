// The package as a user gets it: packed or cloned, and installed in a project elsewhere.
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import manifest from "../../../package.json";
import { blocks } from "../../docs/blocks.ts";
import { ENTRY_POINTS } from "../../support/entry-points.ts";
import { projectDir } from "../support/tools.ts";
import { filesOf, gitUrl, install, STALE_FILE, succeedIn, tarball, temporaryFolder } from "./install.ts";
import { checkAdapters, checkTemplate, checkWordCount } from "./main-job.ts";
import { RUNTIMES } from "./runtimes.ts";

const consumer = temporaryFolder();
const gitConsumer = temporaryFolder();
const repository = temporaryFolder("shamal-repository-");
const installed = join(consumer, "node_modules/shamal");
const shamal = join(consumer, "node_modules/.bin/shamal");

const succeed = (...command) => succeedIn(consumer, command);

beforeAll(async () => {
  const nodeTypes = `@types/node@${manifest.devDependencies["@types/node"]}`;
  await Promise.all([
    tarball(consumer).then((file) => install(consumer, file, nodeTypes)),
    gitUrl(repository).then((url) => install(gitConsumer, url)),
  ]);
}, 600_000);

test("[ci] a git URL installs the files that the tarball holds", () => {
  expect(filesOf(gitConsumer)).toEqual(filesOf(consumer));
});

test("[ci] it holds nothing that an earlier build left", () => {
  expect(filesOf(consumer)).not.toHaveProperty([STALE_FILE]);
});

describe.each(RUNTIMES)("under $name", (runtime) => {
  test.each([
    ["the tarball", consumer],
    ["a git URL", gitConsumer],
  ])("[ci] the word count runs with its UI, from %s", (_source, folder) => checkWordCount(runtime, folder));

  test("[ci] a user's own scripts find all four adapters", () => checkAdapters(runtime, consumer));

  test.each(readdirSync(join(projectDir, "templates")))("[ci] a new %s project runs, and passes its test", (language) =>
    checkTemplate(runtime, consumer, language),
  );
});

test("it holds no tests, tools or caches", () => {
  const files = readdirSync(installed, { recursive: true });
  expect(files).toEqual(expect.arrayContaining(["LICENSE", "dist/index.d.ts", "docs/shell-adapter.md"]));
  expect(files.filter((file) => /^(test|bench|\.tools)\b|__pycache__/.test(file))).toEqual([]);
});

test("the bin runs", async () => {
  expect((await succeed(shamal, "--version")).stdout.trim()).toBe(manifest.version);
});

test("the word count runs where it was installed", async () => {
  const { stdout } = await succeed("node", join(installed, "examples/word-count/start.js"));
  expect(stdout).toMatch(/^ +\d+ {2}#{40} {2}the$/m);
});

test("a user's own scripts find both adapters", async () => {
  expect((await succeed(shamal, "run", "examples/yaml/topology.yaml")).stderr).toContain("[5,25]");
});

test("so does an import", async () => {
  writeFileSync(join(consumer, "one.js"), 'import { spout } from "./storm.js";\nspout(["imported"]);');
  const topology = {
    spouts: [{ id: "one", command: "node one.js", outputs: ["word"] }],
    bolts: [{ id: "log", builtin: "log" }],
    streams: [{ from: "one", to: "log" }],
  };
  writeFileSync(join(consumer, "one.yaml"), JSON.stringify(topology));
  expect((await succeed(shamal, "run", "one.yaml")).stderr).toContain('["imported"]');
});

test("it works as a library", async () => {
  const script = 'import { run } from "shamal"; console.log((await run("examples/yaml/topology.yaml")).clean);';
  expect((await succeed("node", "--input-type=module", "--eval", script)).stdout).toBe("true\n");
});

test("[ci] its types accept correct code and refuse a misspelt field, with no client library installed", async () => {
  cpSync(join(projectDir, "test/topology/builder.types.ts"), join(consumer, "builder.types.ts"));
  const imports = ENTRY_POINTS.map(({ name }, index) => `export * as entry${index} from "${name}";`);
  writeFileSync(join(consumer, "entries.ts"), imports.join("\n"));
  const compilerOptions = { strict: true, module: "nodenext", target: "es2023", types: ["node"], noEmit: true };
  writeFileSync(
    join(consumer, "tsconfig.json"),
    JSON.stringify({ compilerOptions, files: ["builder.types.ts", "entries.ts"] }),
  );
  await succeed(join(projectDir, "node_modules/.bin/tsc"));
});

test("the guide's connector has the right types, passes the contract under node:test, and runs from YAML", async () => {
  const files = { "spool.ts": "ts", "spool.test.js": "js", "spool.yaml": "yaml" };
  for (const [name, language] of Object.entries(files))
    writeFileSync(join(consumer, name), blocks("writing-a-connector", language)[0]);
  const strictly = "--ignoreConfig --strict --module nodenext --target es2023 --types node --noEmit spool.ts";
  await succeed(join(projectDir, "node_modules/.bin/tsc"), ...strictly.split(" "));
  expect((await succeed("node", "--test", "spool.test.js")).stdout).toMatch(/pass 1$/m);
  mkdirSync(join(consumer, "inbox"));
  writeFileSync(join(consumer, "inbox/first"), '{"wind": 31}');
  await succeed(shamal, "run", "spool.yaml", "--exit-when-idle", "1");
  const textsIn = (folder) =>
    readdirSync(join(consumer, folder)).map((name) => readFileSync(join(consumer, folder, name), "utf8"));
  expect([textsIn("inbox"), textsIn("outbox")]).toEqual([[], ['{"wind":31}']]);
});
