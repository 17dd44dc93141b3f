import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, test } from "vitest";
import { COMMAND, start } from "../../cli/shamal.ts";
import { documentedFindings, pathOf, suite, textOf } from "../../conformance/support.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";

const EXAMPLE = pathOf("examples/go-adapter");
const GUIDE = textOf("docs/writing-an-adapter.md");

const blocks = (language) =>
  [...GUIDE.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, "gms"))].map(([, code]) => code);

function copyOfExample() {
  const folder = scratchFolder();
  cpSync(EXAMPLE, folder, { recursive: true, filter: (path) => path !== join(EXAMPLE, "bin") });
  return folder;
}

test("it is clean under gofmt and go vet", () => {
  expect(execFileSync("gofmt", ["-l", "."], { cwd: EXAMPLE, encoding: "utf8" })).toBe("");
  execFileSync("go", ["vet", "./..."], { cwd: copyOfExample() });
});

test("the guide's code is the example's", () => {
  const unindented = (text) => text.replace(/^\t+/gm, "");
  const files = readdirSync(join(EXAMPLE, "storm")).map((name) => readFileSync(join(EXAMPLE, "storm", name), "utf8"));
  expect(blocks("go").length).toBeGreaterThan(5);
  for (const block of blocks("go")) expect(unindented(files.join())).toContain(unindented(block));
  expect(textOf("examples/go-adapter/topology.yaml")).toContain(blocks("yaml")[0]);
});

test("the guide's commands pass, and between them play every scenario", () => {
  const script = `set -e; shamal() { ${COMMAND.map((_, at) => `"$word${at}"`).join(" ")} "$@"; }\n${blocks("sh").join("")}`;
  const env = { ...process.env, ...Object.fromEntries(COMMAND.map((word, at) => [`word${at}`, word])) };
  const stdout = execFileSync("bash", ["-c", script], { cwd: copyOfExample(), env, encoding: "utf8" });
  const marked = (word) => [...stdout.matchAll(new RegExp(`^${word} +(\\S+)$`, "gm"))].map(([, id]) => id);
  const unmet = Object.keys(documentedFindings("Go"));
  expect(marked("unmet").filter((id) => !id.startsWith("batched/"))).toEqual(unmet);
  const isLeftOut = (id) => id.startsWith("state/") || unmet.includes(id.replace("batched/", ""));
  const rest = suite.scenarios.map(({ id }) => id).filter((id) => !isLeftOut(id));
  expect(marked("ok").toSorted()).toEqual(rest.toSorted());
});

test("its topology builds the components and runs", async () => {
  const { status, stderr } = await start([...COMMAND, "run", join(copyOfExample(), "topology.yaml")]).ended;
  expect([status, stderr.match(/\[log:\d+\].*/g)?.length], stderr).toEqual([0, 6]);
});
