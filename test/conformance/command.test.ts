import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMAND, shamal, start } from "../cli/shamal.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { textOf } from "./support.ts";

const conformance = (args, files = {}) => start([...COMMAND, "conformance", ...args], files);

/** The test cases of a JUnit file, as a real XML parser reads them. */
function readJunit(file) {
  const script = `
import json, sys, xml.etree.ElementTree as tree
print(json.dumps([
    {"suite": suite.attrib, "name": case.get("name"), "marks": [[mark.tag, mark.text] for mark in case]}
    for suite in tree.parse(sys.argv[1]).getroot() for case in suite]))`;
  return JSON.parse(execFileSync("python3", ["-c", script, file], { encoding: "utf8" }));
}

function isRunning(pid) {
  const processes = execFileSync("ps", ["-A", "-o", "pid=,stat="], { encoding: "utf8" });
  return new RegExp(`^ *${pid} +[^Z ]`, "m").test(processes);
}

test("an unmet optional rule is shown apart, and leaves the status 0", async () => {
  const junit = join(scratchFolder(), "new folder/report.xml");
  const only = ["--only", "bolt/metrics", "--only", "bolt/fail", "--only", "batched/tick"];
  const files = { "c.sh": textOf("conformance/components/component.sh").replace("storm_count", ":") };
  const { status, stdout } = await conformance([...only, "--junit", junit, "--", "bash", "c.sh"], files).ended;
  expect(status).toBe(0);
  expect(stdout).toMatch(/^ok {4}bolt\/fail\nunmet bolt\/metrics\n\n== Optional rules that are not met ==/);
  expect(stdout).toContain("1 scenario skipped: the bolt does not accept the batched dialect.\n");
  expect(stdout).toContain("Required: 1 passed, 0 failed, 1 skipped. Optional: 0 passed, 1 unmet.\n");
  expect(readJunit(junit)).toMatchObject([
    { suite: { name: "required", tests: "2", failures: "0", skipped: "1" }, name: "bolt/fail", marks: [] },
    { name: "batched/tick", marks: [["skipped", null]] },
    { suite: { name: "optional" }, name: "bolt/metrics", marks: [["skipped", expect.stringContaining("no call")]] },
  ]);
});

test("the manual's failure is what the command prints", async () => {
  const adapter = textOf("test/conformance/sound-adapter.py")
    .replace('"ack", "id": tup.id', '"ack", "id": int(tup.id)')
    .replace('"stream": stream, "anchors": anchors, "id": id, "task": task', '"anchors": anchors');
  const files = { "storm.py": adapter, "component.py": textOf("conformance/components/component.py") };
  const { status, stdout } = await shamal("conformance --only bolt/emit-and-ack -- python3 component.py", files);
  const [, shown] = /^```text\n(.*?)^```$/ms.exec(textOf("docs/conformance.md"));
  const lines = shown.split("\n").filter((line) => !line.includes("..."));
  expect([status, stdout.split("\n")]).toEqual([1, expect.arrayContaining(lines)]);
});

test("whatever a child prints stays text, in the terminal and in XML", async () => {
  const junit = join(scratchFolder(), "report.xml");
  const script = String.raw`printf ']]></failure>&\033[2J\000\357\277\277\377\n' | tee /dev/stderr; echo end; cat >/dev/null`;
  const { status, stdout } = await conformance(["--junit", junit, "--", "bash", "-c", script]).ended;
  expect([status, stdout]).toEqual([1, expect.stringContaining("child>  ]]></failure>&\\u001b[2J\\u0000")]);
  const [first, ...rest] = readJunit(junit);
  expect(first.marks).toEqual([["failure", expect.stringMatching(/not UTF-8.*child> {2}]]><\/failure>&/s)]]);
  expect(new Set(rest.map(({ marks }) => marks[0][0]))).toEqual(new Set(["skipped"]));
});

test("a script that dies as it starts is reported once, with its stderr", async () => {
  const { status, stdout } = await shamal("conformance -- python3 missing.py");
  expect([status, stdout.match(/^FAIL.*/gm)]).toEqual([1, ["FAIL  handshake/bolt"]]);
  expect(stdout).toMatch(/exited with code 2.*The command is wrong.*stderr> .*python3: can't open file/s);
});

test("a child that floods its stdout is stopped", async () => {
  const { status, stdout } = await shamal("conformance -- yes");
  expect([status, stdout]).toEqual([1, expect.stringContaining("wrote more than 8 MiB")]);
});

test.for([
  ["-- no-such-program", 1, /^error: the child cannot start: "no-such-program" was not found on PATH\n {2}command: /],
  ["-- ./plain.txt", 1, /is not executable.*fix: run chmod/s],
  ["--only bolt/hartbeat -- true", 2, /named "bolt\/hartbeat". Did you mean "bolt\/heartbeat"\?/],
  ["--only everything -- true", 2, /The groups are: handshake, bolt, /],
  ["--timeout soon -- true", 2, /must be a number of seconds/],
  ["--junit plain.txt/report.xml -- true", 2, /"plain.txt\/report.xml" cannot be written/],
  ["", 2, /missing required argument 'command'/],
])("conformance %s gets one clear error", async ([args, status, stderr]) => {
  const result = await shamal(`conformance ${args}`, { "plain.txt": "" });
  expect(result).toEqual({ status, stdout: "", stderr: expect.stringMatching(stderr) });
});

test.for(["a timeout", "Ctrl-C"])("after %s, no descendant of a deaf child is left", async (ending) => {
  const pidFile = join(scratchFolder(), "pid");
  const script = 'trap "" TERM INT; sleep 600 & echo $! >"$0.new"; mv "$0.new" "$0"; wait';
  const timeout = ending === "Ctrl-C" ? "600" : "2";
  const run = conformance(["--timeout", timeout, "--", "bash", "-c", script, pidFile]);
  await expect.poll(() => existsSync(pidFile)).toBe(true);
  if (ending === "Ctrl-C") run.signalGroup("SIGINT");
  expect((await run.ended).status).not.toBe(0);
  await expect.poll(() => isRunning(readFileSync(pidFile, "utf8").trim())).toBe(false);
});
