import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { COMMAND, shamal, start } from "../cli/shamal.ts";
import { blocks } from "../docs/blocks.ts";
import { carelessProject, FROM_FILE, FROM_VARIABLE, leaksIn, PROOF, textsUnder } from "../support/planted-secret.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

function plant() {
  const keyFile = join(scratchFolder({ key: `${FROM_FILE}\n` }), "key");
  const project = scratchFolder(carelessProject(keyFile, "dead.jsonl"));
  const withSecrets = (args) =>
    start(["env", `DB_PASSWORD=${FROM_VARIABLE}`, ...COMMAND, ...args.split(" ")], project).ended;
  return { project, withSecrets };
}

test("a planted secret reaches the child, and no log, recording, dead letter, replay or jar", async () => {
  const { project, withSecrets } = plant();
  const ran = await withSecrets("run t.yaml --record tapes --exit-when-idle 0.3 --log-level trace");
  const tape = `tapes/${readdirSync(join(project, "tapes")).sort()[0]}`;
  const replayed = await withSecrets(`replay ${tape}`);
  const packaged = await withSecrets("package t.yaml -o app.jar");
  const files = textsUnder(project);

  expect([ran.status, replayed.status, packaged.status], ran.stderr).toEqual([0, 1, 0]);
  for (const { stderr } of [ran, replayed]) {
    for (const part of [PROOF, "printed ***", "ValueError: ['***', '***']"]) expect(stderr).toContain(part);
  }
  expect(files[join(project, "dead.jsonl")]).toContain('"values":["***"]');
  expect(files[join(project, tape)]).toMatch(/secret:file:.*secret:env:DB_PASSWORD.*"tuple":\["\*\*\*"\]/s);
  expect(files[join(project, "app.jar")]).toContain("secret:env:DB_PASSWORD");
  const printed = [ran, replayed, packaged].map(({ stdout, stderr }) => stdout + stderr).join("");
  expect(leaksIn({ ...files, printed })).toEqual([]);

  const unresolved = await shamal(`replay ${tape}`, project);
  expect(unresolved).toMatchObject({ status: 1, stderr: expect.stringContaining("that variable is not set") });
});

test("with two workers, a build gets its secret, and neither its output nor a worker's error shows it", async () => {
  const env = { KEY: "secret:env:KEY" };
  const spouts = [
    { id: "a", command: ["sh", "-c", 'echo "run $KEY" >&2'], build: ["sh", "-c", 'echo "built $KEY"'], env },
    { id: "b", command: "sleep 60", lines: "text", outputs: ["line"] },
  ];
  const command = ["env", `KEY=${FROM_VARIABLE}`, ...COMMAND, "run", "t.yaml", "--workers", "2"];
  const { status, stderr } = await start(command, { "t.yaml": JSON.stringify({ spouts }) }).ended;
  expect([status, leaksIn({ stderr })]).toEqual([1, []]);
  expect(stderr).toMatch(/built \*\*\*.*its last output: run \*\*\*/s);

  const missing = await shamal("run t.yaml --workers 2", { "t.yaml": JSON.stringify({ spouts }) });
  expect([missing.status, missing.stderr]).toEqual([1, expect.stringContaining("that variable is not set")]);
});

test("what native code prints or leaves uncaught is masked, with a secret from -c", async () => {
  const source = `
    import { spout, topology } from "shamal";
    export default topology("t").spout("s", spout({ outputs: [], create({ config }) {
      console.error("printed", config.token);
      setTimeout(() => { throw new Error("uncaught " + config.token); });
      return { next() {} };
    } }));`;
  const args = ["run", "t.ts", "-c", "token=secret:env:TOKEN", "--log-format", "json"];
  const { status, stderr } = await start(["env", `TOKEN=${FROM_VARIABLE}`, ...COMMAND, ...args], { "t.ts": source })
    .ended;
  expect([status, leaksIn({ stderr })]).toEqual([1, []]);
  expect(stderr).toMatch(/printed \*\*\*.*uncaught \*\*\*/s);
});

describe("packaging", () => {
  test("refuses to pack a secret's file", async () => {
    const project = scratchFolder({ token: "abc" });
    const config = { token: `secret:file:${join(project, "token")}` };
    writeFileSync(join(project, "t.yaml"), JSON.stringify({ config, spouts: [{ id: "s", command: "true" }] }));
    const { status, stderr } = await shamal("package t.yaml", project);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/t.yaml:1:.*would go into the jar as token/)]);
  });

  test("warns that Storm resolves no secret", async () => {
    const { stderr } = await shamal("package t.yaml", plant().project);
    expect(stderr).toContain('config "db" at .passwords[0] is secret:env:DB_PASSWORD, and Storm neither resolves');
  });
});

test.each([
  ["t.yaml", blocks("secrets", "yaml")[0]],
  ["t.ts", blocks("secrets", "ts")[0]],
])("the page's %s is valid without its secrets, and does not start", async (name, text) => {
  expect((await shamal(`validate ${name}`, { [name]: text })).status).toBe(0);
  const { status, stderr } = await shamal(`run ${name}`, { [name]: text });
  expect([status, stderr]).toEqual([
    1,
    expect.stringContaining("secret:env:DB_PASSWORD, but that variable is not set"),
  ]);
});
