// sparse itself runs them in test/integration/streamparse.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { scratchFolder } from "../support/scratch-folder.ts";
import { shamal, start } from "./shamal.ts";

async function withStandIns(files = {}) {
  const folder = scratchFolder(files);
  expect(await shamal("stand-ins bin", folder)).toMatchObject({ status: 0, stderr: "" });
  return { folder, run: (line) => start(`bin/${line}`.split(" "), folder).ended };
}

test("installing Shamal adds no other command", () => {
  expect(Object.keys(manifest.bin)).toEqual(["shamal"]);
});

test("a real storm is not overwritten, but a stand-in is", async () => {
  const folder = scratchFolder({ "bin/storm": "real" });
  const refusal = await shamal("stand-ins bin", folder);
  expect(refusal).toMatchObject({ status: 1, stderr: expect.stringContaining("already has its own storm") });
  expect([readFileSync(join(folder, "bin/storm"), "utf8"), existsSync(join(folder, "bin/lein"))]).toEqual([
    "real",
    false,
  ]);
  expect((await shamal("stand-ins bin", (await withStandIns()).folder)).status).toBe(0);
});

test("a file in place of the folder is refused", async () => {
  expect(await shamal("stand-ins f", { f: "" })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("folder"),
  });
});

test("lein packs a jar that storm runs, and cleans it away", async () => {
  const { folder, run } = await withStandIns({
    "_resources/resources/deep/words.txt": "dust\n",
    "t.yaml": `spouts: [{id: s, command: cat deep/words.txt, lines: text, outputs: [word]}]
bolts: [{id: log, builtin: log}]
streams: [{from: s, to: log}]`,
  });
  expect((await run("lein jar")).stdout).toBe("Created _build/topology.jar\n");
  const ran = await run("storm jar _build/topology.jar org.apache.storm.flux.Flux t.yaml -c a=1");
  expect(ran).toMatchObject({ status: 0, stderr: expect.stringContaining("dust") });
  await run("lein clean");
  expect(existsSync(join(folder, "_build/topology.jar"))).toBe(false);
});

test.each([
  ["lein repl", 2, 'cannot do "repl"'],
  ["lein uberjar", 1, "no _resources folder"],
  ["storm nonsense", 2, "unknown command"],
])("%s is refused", async (line, status, text) => {
  const { run } = await withStandIns();
  expect(await run(line)).toMatchObject({ status, stderr: expect.stringContaining(text) });
});
