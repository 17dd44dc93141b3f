import { chmodSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMAND, shamal, start } from "../cli/shamal.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { unzipped, zip } from "../support/zip.ts";
import { asOnStorm, feedLauncher, logged, packaged } from "./jar-support.ts";

const AWKWARD = `it's "$HOME" \`id\` \\ é\n*`;
const SHOW = `#!/usr/bin/env python3
import os, sys, storm
storm.bolt(lambda line: ([*sys.argv[1:], os.environ["NOTE"], os.path.basename(os.getcwd()), open("built").read()],)).run()`;

const TYPESCRIPT = {
  "node_modules/shout/package.json": '{"name": "shout"}',
  "node_modules/shout/index.js": 'module.exports = (text) => require("node:path").basename(text).toUpperCase();',
  "resources/suffix.txt": "!",
  "resources/echo.cjs": 'require("./storm").bolt(({ line }) => line);',
  "topology.ts": `
    import { readFileSync } from "node:fs";
    import { basicBolt, iterableSpout, shellBolt, topology } from "shamal";
    import shout from "shout";
    const suffix: string = readFileSync(new URL("resources/suffix.txt", import.meta.url), "utf8");
    export default (config) => topology("loud", { config: { big: 2n ** 70n } })
      .spout("lines", iterableSpout({ outputs: ["line"], source: () => [["wind"]] }))
      .bolt("echo", { from: "lines" }, shellBolt({ command: [config.node ?? "node", import.meta.dirname + "/resources/echo.cjs"], outputs: ["line"] }))
      .bolt("shout", { from: "echo" }, basicBolt({ outputs: ["loud"], create: (context) => ({ execute(tuple, out) {
        const loud = shout(tuple.values[0]) + suffix.repeat(config.times ?? 1);
        context.log.info("stream: default, " + loud + " " + context.config.big + " " + process.argv[2]);
        out.emit([loud]);
      } }) }));`,
};

function yamlProject() {
  const folder = scratchFolder({
    "sub dir/show.py": SHOW,
    "parts.ts": `import { iterableSpout } from "shamal";
      export const lines = iterableSpout({ outputs: ["line"], source: () => [["a"], ["b"]] });`,
    "topology.yaml": JSON.stringify({
      name: "mixed",
      spouts: [{ id: "lines", module: "parts.ts", export: "lines" }],
      bolts: [
        { id: "only/b", command: "grep b", lines: "text", outputs: ["line"] },
        {
          id: "show",
          command: ["./show.py", AWKWARD],
          cwd: "sub dir",
          env: { NOTE: AWKWARD },
          build: "sh -c 'printf x >> built'",
          outputs: ["v"],
        },
        { id: "log", builtin: "log" },
      ],
      streams: [
        { from: "lines", to: "only/b" },
        { from: "only/b", to: "show" },
        { from: "show", to: "log" },
      ],
    }),
  });
  chmodSync(join(folder, "sub dir/show.py"), 0o755);
  return folder;
}
const SHOWN = JSON.stringify([[AWKWARD, AWKWARD, "sub dir", "x"]]);

test("a YAML topology runs from its jar alone", async () => {
  const { elsewhere } = await packaged(yamlProject(), "topology.yaml");
  for (const command of ["run", "jar"]) expect(logged(await shamal(`${command} app.jar`, elsewhere))).toEqual([SHOWN]);
});

test("launchers give a child its command, variables, folder, build and mode, and serve the rest", async () => {
  const resources = asOnStorm((await packaged(yamlProject(), "topology.yaml")).jar);
  for (const _start of [1, 2])
    expect((await feedLauncher(resources, "3-show", "b\n")).stdout).toContain(`emit ${SHOWN}`);
  expect((await feedLauncher(resources, "2-only_b", "a\nb\n")).stdout).toMatch(
    /^(ack .*\n)?emit \["b"\] from (#1 )?#2\n(ack .*\n)+$/,
  );
  expect(logged(await feedLauncher(resources, "4-log", "c\n"))).toEqual(['["c"]']);
  const spout = await shamal("feed --spout -- sh _shamal/launch/1-lines.sh", resources);
  expect(spout.stdout.match(/emit \S+/g)).toEqual(['emit ["a"]', 'emit ["b"]']);
});

test("TypeScript travels with its dependencies, stays native here, and still hears -c", async () => {
  const { elsewhere, jar } = await packaged(scratchFolder(TYPESCRIPT), "topology.ts", "-c", "times=2");
  expect(logged(await shamal("run app.jar", elsewhere))).toEqual([`WIND!! ${2n ** 70n} run`]);
  expect(logged(await shamal("run app.jar -c times=3", elsewhere))).toEqual([`WIND!!! ${2n ** 70n} run`]);
  expect((await shamal("run app.jar -c node=deno", elsewhere)).stderr).toContain("Package it again with that -c");
  const resources = asOnStorm(jar);
  expect((await feedLauncher(resources, "2-echo", "a\n")).stdout).toContain('emit ["a"]');
  expect((await feedLauncher(resources, "3-shout", "a\n")).stdout).toContain('emit ["A!!"]');
});

test("the same project gives the same bytes, wherever and whenever it is packed", async () => {
  const [first, second] = [scratchFolder(TYPESCRIPT), scratchFolder(TYPESCRIPT)];
  utimesSync(join(second, "resources/suffix.txt"), 0, 0);
  await start(["env", "TZ=Asia/Tokyo", ...COMMAND, "package", "topology.ts"], first).ended;
  const { jar } = await packaged(second, "topology.ts");
  expect(readFileSync(join(first, "loud.jar")).equals(readFileSync(jar))).toBe(true);
  expect(JSON.stringify(unzipped(jar))).not.toContain(second);
});

const SIMPLE =
  "spouts: [{ id: s, builtin: test-words }]\nbolts: [{ id: b, command: python3 b.py }]\nstreams: [{ from: s, to: b }]";

test("secrets, environments and ignored files stay out, and both lists are shown", async () => {
  const kept = ["b.py", "ca.pem", "data/keep.csv", "lib/tool.jar", "node_modules/x/index.js", "t.yaml"];
  const out = [".env", ".venv/x", "__pycache__/b.pyc", "data/big.csv", "env/pyvenv.cfg", "lib/.env.local", "old.jar"];
  const state = [".shamal/state/t/data.mdb", "storm-local/logs/worker.log"];
  const project = scratchFolder({
    ...Object.fromEntries([...kept, ...out, ...state].map((name) => [name, SIMPLE])),
    ".shamalignore": "\uFEFF*.csv\r\n!keep.csv\r\n!ca.pem\r\n!node_modules/\r\n",
  });
  writeFileSync(join(project, "storm.yaml"), "password: hunter2");
  const { jar, stdout } = await packaged(project, "t.yaml", "--config", "storm.yaml");
  const entries = unzipped(jar);
  const own = Object.keys(entries).flatMap((name) => /^resources\/(?!_shamal|storm.yaml)(.*)/.exec(name)?.[1] ?? []);
  expect(own).toEqual(kept);
  expect(entries["resources/_shamal/package.shamal.json"]).not.toContain("hunter2");
  expect(stdout).toContain(
    "Left out: .env, .shamal/, .shamalignore, .venv/, __pycache__/, data/big.csv, env/, lib/.env.local, old.jar, storm-local/\n",
  );
  for (const name of kept) expect(stdout).toContain(`  ${name}\n`);
});

test("a Storm jar keeps every file that its builder chose", async () => {
  const [project, chosen] = [scratchFolder(), ["resources/ca.pem", "resources/node_modules/x/index.js"]];
  zip(join(project, "old.jar"), Object.fromEntries(["t.yaml", ...chosen].map((name) => [name, SIMPLE])));
  expect(Object.keys(unzipped((await packaged(project, "old.jar")).jar))).toEqual(expect.arrayContaining(chosen));
});

test("credentials stay out", async () => {
  const secrets = [".git-credentials", ".kube/config", "conf/client.jks", "conf/storm.keytab", "id_dsa", "tls.pfx"];
  const project = scratchFolder(Object.fromEntries(["t.yaml", ...secrets].map((name) => [name, SIMPLE])));
  expect((await packaged(project, "t.yaml")).stdout).toContain(": 1 file,");
});

test.each(["resources", "src"])("an ignore file beside %s/ counts, and a link is packed as its file", async (name) => {
  const files = { "t.yaml": SIMPLE, "b.py": "linked", [`${name}/a.log`]: "", ".shamalignore": `${name}/*.log` };
  const project = scratchFolder(files);
  symlinkSync("../b.py", join(project, name, "b.py"));
  const entries = unzipped((await packaged(project, "t.yaml", "--resources", name)).jar);
  expect([entries["resources/b.py"], entries["resources/a.log"]]).toEqual(["linked", undefined]);
});

test.each([
  [
    { "t.yaml": SIMPLE, "b.py": "", ".shamalignore": "*.py" },
    /t.yaml:2:\d+: error: bolt "b" needs "b.py", which is left out/,
  ],
  [{ "t.yaml": SIMPLE.replace("b.py", "../b.py"), "b.py": "", "resources/x": "" }, 'needs "../b.py", which is outside'],
  [
    { "t.yaml": SIMPLE.replace("python3", ".venv/bin/python"), ".venv/bin/python": "" },
    "Write python3, and name its libraries",
  ],
  [{ "t.yaml": SIMPLE.replace("b.py", "b.py, cwd: /") }, 'bolt "b" runs in "/", which is outside'],
  [{ "t.yaml": SIMPLE, "_shamal/x": "" }, "this name is reserved"],
  [
    { "t.yaml": `${SIMPLE}\nconfig: { shamal.python.requirements: r.txt }` },
    /t.yaml:4:\d+: error: .*r.txt cannot be read/,
  ],
])("what could not work elsewhere is refused: %#", async (files, message) => {
  const { status, stderr } = await shamal("package t.yaml", files);
  expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
});

test("an absolute path is refused within the project, and kept beyond it", async () => {
  const project = scratchFolder({ "b.py": "", "resources/x": "" });
  const command = JSON.stringify(["/usr/bin/env", "python3", join(project, "b.py")]);
  writeFileSync(join(project, "t.yaml"), SIMPLE.replace("python3 b.py", command));
  expect((await shamal("package t.yaml", project)).stderr).toMatch(/^t.yaml.* needs ".*", which is outside.*\n$/);
});

const withRequirements = (text) => ({
  "t.yaml": `${SIMPLE}\nconfig: { shamal.python.requirements: r.txt }`,
  "r.txt": text,
});

test.each(["lib/", "ours-1.0-py3-none-any.whl", "-e lib"])("the local requirement %s is refused", async (line) => {
  expect((await shamal("package t.yaml", withRequirements(line))).stderr).toContain("is a local path");
});

test("requirements by URL travel, an editable one too", async () => {
  const [checkout, wheel] = ["git+https://example.invalid/a.git#egg=a\n", "b@https://example.invalid/b.whl\n"];
  const { jar } = await packaged(scratchFolder(withRequirements(`-e ${checkout}${wheel}`)), "t.yaml");
  expect(unzipped(jar)["resources/_shamal/python/requirements.txt"]).toBe(checkout + wheel);
});

test("--vendor with no list, and a main class for a jar of ours, are explained", async () => {
  const { stderr, elsewhere } = await packaged(scratchFolder({ "t.yaml": SIMPLE }), "t.yaml", "--vendor");
  expect(stderr).toContain("--vendor packed no library");
  expect((await shamal("jar app.jar com.example.Main", elsewhere)).stderr).toMatch(/no class: shamal run app.jar\n$/);
});

test.each([".", "nowhere"])("a link to %s is refused", async (target) => {
  const project = scratchFolder({ "t.yaml": SIMPLE });
  symlinkSync(target, join(project, "link"));
  expect((await shamal("package t.yaml", project)).stderr).toMatch(/^link: error: this link leads to/);
});

test("a jar is not written over its source, nor where it cannot be", async () => {
  const project = scratchFolder({ "t.yaml": SIMPLE });
  zip(join(project, "t.jar"), { "t.yaml": SIMPLE });
  expect((await shamal("package t.jar", project)).stderr).toContain("that would overwrite t.jar");
  expect((await shamal("package t.yaml -o t.yaml", project)).stderr).toContain("must name a file that ends in .jar");
  expect((await shamal("package t.yaml -o t.yaml/t.jar", project)).stderr).toContain("this jar cannot be written");
  expect((await shamal("package t.yaml -o new/folder/t.jar", project)).status).toBe(0);
});

test.each([
  ['{"version": 3}', "this jar has format 3, and this Shamal reads up to 2"],
  ['{"version": 1, "spec": 3}', "this file is damaged"],
  ["{", "this file is damaged"],
])("the manifest %s is refused", async (manifest, message) => {
  const folder = scratchFolder();
  zip(join(folder, "app.jar"), { "resources/_shamal/package.shamal.json": manifest });
  expect((await shamal("run app.jar", folder)).stderr).toContain(
    `app.jar!/resources/_shamal/package.shamal.json: error: ${message}`,
  );
});

test("a jar of format 1 runs", async () => {
  const folder = scratchFolder();
  const component = (id, role, streams, inputs) => ({ id, role, streams, inputs, parallelism: 1, config: {} });
  const components = [
    component("s", "spout", [{ id: "default", fields: ["n"], direct: false }], []),
    component("log", "bolt", [], [{ from: "s", stream: "default", grouping: { type: "shuffle" } }]),
  ];
  const spec = { version: 1, name: "old", config: {}, components };
  zip(join(folder, "app.jar"), {
    "resources/_shamal/package.shamal.json": JSON.stringify({
      version: 1,
      spec,
      given: {},
      builtins: [["log", "log"]],
      hasCode: true,
    }),
    "resources/_shamal/code.mjs": `const { iterableSpout } = globalThis[Symbol.for("shamal.api")];
      export const components = [["s", iterableSpout({ outputs: ["n"], source: () => [[1]] })]];`,
  });
  expect(logged(await shamal("run app.jar", folder))).toEqual(["[1]"]);
});
