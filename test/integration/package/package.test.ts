// The package as a user gets it: packed, and installed in a project elsewhere.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import manifest from "../../../package.json";
import { blocks } from "../../docs/blocks.ts";
import { projectDir } from "../support/tools.ts";

const consumer = mkdtempSync(join(tmpdir(), "shamal consumer é-"));
const installed = join(consumer, "node_modules/shamal");
const shamal = join(consumer, "node_modules/.bin/shamal");

function succeed(program, ...args) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: consumer, encoding: "utf8", timeout: 170_000 });
  expect(status, stdout + stderr).toBe(0);
  return { stdout, stderr };
}

beforeAll(() => {
  writeFileSync(join(consumer, "package.json"), JSON.stringify({ private: true, type: "module" }));
  succeed("npm", "pack", projectDir);
  const nodeTypes = `@types/node@${manifest.devDependencies["@types/node"]}`;
  succeed("npm", "install", "--no-audit", "--no-fund", `./shamal-${manifest.version}.tgz`, nodeTypes);
  cpSync(join(installed, "examples"), join(consumer, "examples"), { recursive: true });
});

afterAll(() => rmSync(consumer, { recursive: true }));

test("it holds no tests, tools or caches", () => {
  const files = readdirSync(installed, { recursive: true });
  expect(files).toEqual(expect.arrayContaining(["LICENSE", "dist/index.d.ts", "docs/shell-adapter.md"]));
  expect(files.filter((file) => /^(test|bench|\.tools)\b|__pycache__/.test(file))).toEqual([]);
});

test("the bin runs", () => {
  expect(succeed(shamal, "--version").stdout.trim()).toBe(manifest.version);
});

test("[ci] the word count runs where it was installed", () => {
  const { stdout } = succeed("node", join(installed, "examples/word-count/start.js"));
  expect(stdout).toMatch(/^ +\d+ {2}#{40} {2}the$/m);
});

test("a user's own TypeScript topology runs", () => {
  writeFileSync(join(consumer, "text.txt"), "one two two");
  const { stdout } = succeed(shamal, "run", "examples/word-count/topology.ts", "-c", "wordcount.files=text.txt");
  expect(stdout).toMatch(/2 {2}#+ +two\n +1 {2}#+ +one\n$/);
});

test("a user's own scripts find both adapters", () => {
  expect(succeed(shamal, "run", "examples/yaml/topology.yaml").stderr).toContain("[5,25]");
});

test("[ci] a user's own Ruby and JavaScript find their adapters", () => {
  expect(succeed(shamal, "run", "examples/polyglot/topology.ts").stdout).toMatch(/^(same [^\n]*\n)+$/);
});

test("so does an import", () => {
  writeFileSync(join(consumer, "one.js"), 'import { spout } from "./storm.js";\nspout(["imported"]);');
  const topology = {
    spouts: [{ id: "one", command: "node one.js", outputs: ["word"] }],
    bolts: [{ id: "log", builtin: "log" }],
    streams: [{ from: "one", to: "log" }],
  };
  writeFileSync(join(consumer, "one.yaml"), JSON.stringify(topology));
  expect(succeed(shamal, "run", "one.yaml").stderr).toContain('["imported"]');
});

test("it works as a library", () => {
  const script = 'import { run } from "shamal"; console.log((await run("examples/yaml/topology.yaml")).clean);';
  expect(succeed("node", "--input-type=module", "--eval", script).stdout).toBe("true\n");
});

test("[ci] its types accept correct code and refuse a misspelt field, with no client library installed", () => {
  cpSync(join(projectDir, "test/topology/builder.types.ts"), join(consumer, "builder.types.ts"));
  const entryPoints = Object.keys(manifest.exports).filter((path) => !path.endsWith(".json"));
  const imports = entryPoints.map((path, index) => `export * as entry${index} from "${join("shamal", path)}";`);
  writeFileSync(join(consumer, "entries.ts"), imports.join("\n"));
  const compilerOptions = { strict: true, module: "nodenext", target: "es2023", types: ["node"], noEmit: true };
  writeFileSync(
    join(consumer, "tsconfig.json"),
    JSON.stringify({ compilerOptions, files: ["builder.types.ts", "entries.ts"] }),
  );
  succeed(join(projectDir, "node_modules/.bin/tsc"));
});

test("the guide's connector has the right types, passes the contract under node:test, and runs from YAML", () => {
  const files = { "spool.ts": "ts", "spool.test.js": "js", "spool.yaml": "yaml" };
  for (const [name, language] of Object.entries(files))
    writeFileSync(join(consumer, name), blocks("writing-a-connector", language)[0]);
  const strictly = "--ignoreConfig --strict --module nodenext --target es2023 --types node --noEmit spool.ts";
  succeed(join(projectDir, "node_modules/.bin/tsc"), ...strictly.split(" "));
  expect(succeed("node", "--test", "spool.test.js").stdout).toMatch(/pass 1$/m);
  mkdirSync(join(consumer, "inbox"));
  writeFileSync(join(consumer, "inbox/first"), '{"wind": 31}');
  succeed(shamal, "run", "spool.yaml", "--exit-when-idle", "1");
  const textsIn = (folder) =>
    readdirSync(join(consumer, folder)).map((name) => readFileSync(join(consumer, folder, name), "utf8"));
  expect([textsIn("inbox"), textsIn("outbox")]).toEqual([[], ['{"wind":31}']]);
});
