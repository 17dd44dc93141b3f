import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { open } from "lmdb";
import { expect, test } from "vitest";
import { blocks } from "../docs/blocks.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { shamal, startShamal } from "./shamal.ts";

const FOLDER = ".shamal/state/word-count";
const HEADER = '{"format":"shamal state","version":1,"topology":"word-count"}';

/** The first example of the docs. */
function project(text = "to be or not to be\n") {
  const [[script], [topology]] = [blocks("keyed-state", "python"), blocks("keyed-state", "yaml")];
  return scratchFolder({ "count.py": script, "topology.yaml": topology, "words.txt": text.replaceAll(" ", "\n") });
}

async function succeeds(line, folder) {
  const { status, stdout, stderr } = await shamal(line, folder);
  expect(status, stderr).toBe(0);
  return stdout;
}

async function refusal(line, folder) {
  const { status, stderr } = await shamal(line, folder);
  expect([status, /^\s+at /m.test(stderr)]).toEqual([1, false]);
  return stderr;
}

async function counts(folder, more = "") {
  const rows = (await succeeds(`state dump ${more}`, folder)).trim().split("\n").slice(1);
  return Object.fromEntries(rows.map((line) => JSON.parse(line)).map(({ key, value }) => [key, value]));
}

test("state is listed, dumped and restored, and goes on under another parallelism and more workers", async () => {
  const folder = project();
  await succeeds("run topology.yaml", folder);
  expect(await succeeds("state list", folder)).toMatch(/word-count +count +4 +21\n/);
  writeFileSync(join(folder, "dump.jsonl"), await succeeds("state dump word-count --component count", folder));
  expect(await refusal("state restore dump.jsonl", folder)).toContain("Add --replace");
  expect(await refusal("state restore dump.jsonl --state-dir .shamal/state", folder)).toContain(`such as ${FOLDER}`);
  expect(await succeeds("state restore dump.jsonl --state-dir copy", folder)).toContain("Restored 4 keys");

  const file = join(folder, "topology.yaml");
  writeFileSync(file, readFileSync(file, "utf8").replace("parallelism: 2", "parallelism: 3"));
  await succeeds("run topology.yaml --state-dir copy --workers 2", folder);
  expect(await counts(folder, "--state-dir copy")).toEqual({ to: 4, be: 4, or: 2, not: 2 });
  await succeeds("state restore dump.jsonl --state-dir copy --replace", folder);
  expect(await counts(folder, "--state-dir copy")).toEqual({ to: 2, be: 2, or: 1, not: 1 });
});

test("a dump that a person wrote, with a BOM, CRLF and blank lines, seeds a bolt, and values stay exact", async () => {
  const folder = project("be");
  const rows = [
    '{"component":"count","key":"be","value":40}',
    "",
    '{"component":"count","key":1.0,"value":[1.0,1e400]}',
  ];
  writeFileSync(join(folder, "seed.jsonl"), `\uFEFF${[HEADER, ...rows].join("\r\n")}\r\n`);
  await succeeds("state restore seed.jsonl", folder);
  await succeeds("run topology.yaml", folder);
  const dump = await succeeds("state dump", folder);
  expect(dump).toContain('"key":"be","value":41,');
  expect(dump).toContain('"key":1,"value":[1.0,1e400],');
});

test("a key that was changed in a dump, and left in its old partition, stops the run", async () => {
  const folder = project("be");
  const rows = Array.from({ length: 400 }, (_, key) => JSON.stringify({ component: "count", key, value: 1 }));
  rows.push('{"component":"count","key":"be","value":40,"partition":839}');
  writeFileSync(join(folder, "seed.jsonl"), [HEADER, ...rows].join("\n"));
  await succeeds("state restore seed.jsonl", folder);
  expect(await refusal("run topology.yaml", folder)).toMatch(/"be" in the wrong partition.*remove its "partition"/);
});

test.each([
  ['{"component":"count","key":"b","val', "dump.jsonl:3: this line is not JSON"],
  ['{"component":"count","key":"b"}', 'dump.jsonl:3: a row needs "component"'],
  ['{"component":"count","key":"b","value":1,"partition":840}', '"partition" is 840'],
])("nothing is restored, and nothing discarded, if a line is %s", async (line, message) => {
  const row = (key) => JSON.stringify({ component: "count", key, value: 1 });
  const folder = scratchFolder({
    "old.jsonl": `${HEADER}\n${row("old")}`,
    "dump.jsonl": `${HEADER}\n${row("a")}\n${line}`,
  });
  await succeeds("state restore old.jsonl", folder);
  expect(await refusal("state restore dump.jsonl --replace", folder)).toContain(message);
  expect(await counts(folder)).toEqual({ old: 1 });
});

test("a second run on a folder is refused, and the folder is free once the first is killed", async () => {
  const folder = project();
  const staying = readFileSync(join(folder, "topology.yaml"), "utf8").replace("cat words.txt", "tail -f words.txt");
  writeFileSync(join(folder, "staying.yaml"), staying);
  writeFileSync(join(folder, "dump.jsonl"), HEADER);
  const first = startShamal("run staying.yaml", folder);
  await expect.poll(async () => (await shamal("state dump", folder)).stdout).toContain('"key":"be","value":2');
  for (const line of ["run topology.yaml", "run topology.yaml --workers 2", "state restore dump.jsonl"])
    expect(await refusal(line, folder)).toContain(`is in use by another run, process ${first.child.pid}`);
  first.child.kill("SIGKILL");
  await first.ended;
  await succeeds("run topology.yaml", folder);
  expect((await counts(folder)).be).toBe(4);
});

test("a folder or a dump of a newer format is refused, and left as it is", async () => {
  const folder = project();
  await succeeds("run topology.yaml", folder);
  const database = open(join(folder, FOLDER), { noSubdir: false, encoding: "json" });
  await database.put("version", 2);
  await database.close();
  const bytes = () => readFileSync(join(folder, FOLDER, "data.mdb"));
  const before = bytes();
  for (const line of ["run topology.yaml", "state list"]) expect(await refusal(line, folder)).toContain("has format 2");
  expect(bytes().equals(before)).toBe(true);
  writeFileSync(join(folder, "dump.jsonl"), HEADER.replace(":1", ":2"));
  expect(await refusal("state restore dump.jsonl", folder)).toContain("dump.jsonl:1: this dump has format 2");
});

test("a folder of format 1 is read, and its keys are where a bolt looks for them", async () => {
  const folder = project("be é");
  cpSync(new URL("../state/format-1", import.meta.url), join(folder, FOLDER), { recursive: true });
  await succeeds("run topology.yaml", folder);
  expect(await counts(folder)).toEqual({ to: 2, be: 3, or: 1, not: 1, é: 2, ["k".repeat(500)]: 1 });
});

test.each([
  ["a damaged folder", { [`${FOLDER}/data.mdb`]: "not a database".repeat(1000) }, "run topology.yaml", "state folder"],
  ["a file as the folder", {}, "run topology.yaml --state-dir words.txt", "cannot open the state folder"],
  ["no state", {}, "state list", "there is no state in .shamal/state"],
  ["a misspelt store", {}, "validate topology.yaml -c shamal.state.store=lmbd", 'Did you mean "lmdb"?'],
])("%s is explained", async (_, files, line, message) => {
  const folder = project();
  cpSync(scratchFolder(files), folder, { recursive: true });
  expect(await refusal(line, folder)).toContain(message);
});
