import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { describe, expect, test } from "vitest";
import { blocks } from "../../docs/blocks.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { cliPath } from "../support/tools.ts";
import { daemons, OUTWARD } from "./support/daemons.ts";

const FLOW = `${join(import.meta.dirname, "flow/topology.ts")} -c out=${daemons.folder}`;
const succeeds = async (line: string, cwd?: string) =>
  expect(await daemons.shamal(line, cwd)).toMatchObject({ status: 0, stderr: "" });
const refused = (part: RegExp) => ({ status: 1, stdout: "", stderr: expect.stringMatching(part) });
const becomes = (name: string, row?: string) =>
  daemons.until(`${name} as ${row}`, async () => (await daemons.row(name)) === row);

function lines(name: string) {
  const file = join(daemons.folder, name);
  return existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
}

const flows = (version: number) =>
  daemons.until(`version ${version}`, () => lines("got").at(-1)?.startsWith(`${version} `));

describe("Shamal's commands", () => {
  test("[ci] a topology is submitted, replaced, rebalanced and killed, and loses no tuple", async () => {
    const outward = `--nimbus ${OUTWARD}`;
    expect(await daemons.shamal(`submit ${FLOW} ${outward}`)).toEqual(refused(/needs the cluster's secret/));
    await succeeds(`submit ${FLOW} -c version=1 ${outward} -c shamal.secret.file=${daemons.secretFile}`);
    await flows(1);
    await becomes("flow", "ACTIVE 3 2");
    expect(await daemons.shamal(`submit ${FLOW}`)).toEqual(refused(/is taken.*--replace/));
    await succeeds(`submit ${FLOW} -c version=2 --replace`);
    await flows(2);
    // The message timeout, which is the default wait, is longer than this test may take.
    await succeeds("rebalance flow -n 1 -e sink=1");
    await becomes("flow", "ACTIVE 3 1");
    const before = lines("got").length;
    await daemons.until("more tuples", () => lines("got").length > before);
    await succeeds("kill flow");
    await becomes("flow");
    expect(lines("got").sort()).toEqual(lines("sent").sort());
  });

  test("a build that fails is reported, and leaves what ran before", async () => {
    const broken = scratchFolder({
      "t.yaml": `name: flow\nspouts: [{ id: s, command: cat, lines: text, outputs: [a], build: [sh, -c, "echo no compiler >&2; exit 3"] }]`,
    });
    expect(await daemons.shamal("submit t.yaml", broken)).toEqual(refused(/cannot be prepared.*no compiler/s));
    expect((await daemons.shamal(`package ${FLOW} -c version=0 -o flow.jar`)).status).toBe(0);
    await succeeds("jar flow.jar -c version=3 --nimbus localhost");
    await flows(3);
    expect(await daemons.shamal("submit t.yaml --replace", broken)).toEqual(refused(/is not replaced.*no compiler/s));
    expect(await daemons.row("flow")).toBe("ACTIVE 3 2");
  });

  test("monitor, set_log_level, deactivate and activate", async () => {
    expect((await daemons.shamal("monitor flow")).stdout).toContain("ids\nsink\n");
    expect(await daemons.shamal("monitor flow -m ids -s other")).toEqual(refused(/"other"/));
    const follow = '"$@" monitor flow -m ids -i 1 | grep -m1 -P "^flow\\tids\\t1\\tdefault\\t\\d+\\t[1-9]"';
    expect((await daemons.run(["timeout", "30", "sh", "-c", follow, "sh", process.execPath, cliPath])).status).toBe(0);
    expect(await daemons.shamal("set_log_level flow -l snik=DEBUG")).toEqual(refused(/Did you mean "sink"/));
    expect(daemons.log("flow")).not.toContain("in detail");
    await succeeds("set_log_level flow -l sink=debug:60");
    await daemons.until("a debug line", () => daemons.log("flow").includes("in detail"));
    await succeeds("deactivate flow");
    await becomes("flow", "INACTIVE 3 2");
    await succeeds("activate flow");
    await succeeds("kill flow");
    await becomes("flow");
  });

  test("the page's topology runs once on each supervisor with its tag, a later one too", async () => {
    const cwd = scratchFolder({
      "t.yaml": blocks("cluster", "yaml")[0].replace("/var/log/nginx/access.log", "/etc/passwd"),
    });
    await succeeds("submit t.yaml", cwd);
    await becomes("access-logs", "ACTIVE 2 2");
    await daemons.addSupervisor(["web"]);
    await becomes("access-logs", "ACTIVE 3 3");
    await daemons.until(
      "the newcomer's task",
      async () => (await daemons.run(["pgrep", "-c", "-x", "tail"])).stdout === "2\n",
    );
    await succeeds("kill access-logs -w 0");

    const { stderr } = await daemons.shamal('submit t.yaml -c shamal.placement.hosts=["mars"]', cwd);
    expect(stderr).toMatch(/warning: no place for .*no supervisor has the host mars/);
    for (const line of ["list", "get-errors access-logs"]) {
      expect(JSON.stringify(await daemons.shamal(line))).toContain("no supervisor has the host mars");
    }
    await succeeds("kill access-logs");
    await becomes("access-logs");
  });
});
