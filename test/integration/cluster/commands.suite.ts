import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { cliPath, stockClientsDir } from "../support/tools.ts";
import { cluster } from "./support/cluster.ts";

const shamal = (line: string) => cluster.shamal(line.split(" "));
const said = (stdout: string) => ({ status: 0, stdout: `${stdout}\n`, stderr: "" });
const refused = (part: string) => ({ status: 1, stdout: "", stderr: expect.stringContaining(part) });
const row = async () => (await shamal("list")).stdout.split("\n").find((line) => line.startsWith("ones "));
const status = async () => (await row())?.split(/ +/)[1];

/** What one of Storm's commands prints, less its log. */
async function stormSays(command: string, ...args: string[]) {
  return (await cluster.storm(command, ...args)).stdout.replace(/^\d{4}-\d\d-\d\dT.*\n/gm, "");
}

/** A spout of two executors that reports an error. The jar takes several chunks. */
function submit(name: string) {
  const cwd = scratchFolder({
    "resources/ones.py": readFileSync(join(import.meta.dirname, "resources/ones.py")),
    "resources/storm.py": readFileSync(join(stockClientsDir, "storm.py")),
    "resources/data/ballast.bin": randomBytes(1_500_000),
  });
  const submitter = join(import.meta.dirname, "support/submit.mjs");
  return cluster.shamal(["shell", "resources", process.execPath, submitter, name], { cwd });
}

// One topology's life, in order.
describe("the Nimbus commands", () => {
  test("shell uploads a folder, and its program submits", async () => {
    expect(await submit("ones")).toEqual({ status: 0, stdout: "", stderr: "" });
    expect(await submit("ones")).toEqual(refused('a topology named "ones" is already running'));
    const allowed = 'Promise.all(["ones", "a/b", "twos"].map((name) => nimbus.isTopologyNameAllowed(name)))';
    expect(await cluster.evaluate(allowed)).toEqual([false, false, true]);
  });

  test("get-errors gives what Storm's does", async () => {
    const errors = async (name: string) => JSON.parse((await shamal(`get-errors ${name}`)).stdout);
    await cluster.until("an error", async () => (await errors("ones"))["Comp-Errors"].ones);
    expect((await errors("ones"))["Comp-Errors"].ones).toContain('no "more" numbers in é/x');
    expect(await errors("ones")).toEqual(JSON.parse(await stormSays("GetErrors", "ones")));
    expect(await shamal("get-errors absent")).toEqual(said((await stormSays("GetErrors", "absent")).trimEnd()));
  });

  test("list prints Storm's table, by any address of Nimbus", async () => {
    const withoutUptime = (table: string) => table.replace(/^(.{56})[\d ]{12}/gm, "$1");
    const expected = withoutUptime(await stormSays("ListTopologies"));
    expect(expected).toMatch(/^ones +ACTIVE +3 +1 /m);
    for (const line of ["list", "list --nimbus 127.0.0.2:6627", "list -c nimbus.host=127.0.0.1"]) {
      expect(withoutUptime((await shamal(line)).stdout)).toBe(expected);
    }
  });

  test("monitor reads Storm's counts", async () => {
    expect((await shamal("monitor ones")).stdout).toMatch(/^ones$/m);
    const follow = '"$@" monitor ones -m ones -i 1 | grep -m1 -P "^ones\\tones\\t2\\tdefault\\t\\d+\\t[1-9]"';
    expect((await cluster.run(["timeout", "120", "sh", "-c", follow, "sh", process.execPath, cliPath])).status).toBe(0);
  });

  test("set_log_level reaches the worker", async () => {
    expect((await shamal("set_log_level ones -l some.logger=DEBUG:60")).status).toBe(0);
    await cluster.until("the new level", () => /some\.logger.*DEBUG/.test(cluster.log("worker.log")));
    expect((await shamal("set_log_level ones -r some.logger")).status).toBe(0);
  });

  test("deactivate and activate", async () => {
    expect(await shamal("deactivate ones")).toEqual(said("Deactivated topology: ones"));
    expect(await status()).toBe("INACTIVE");
    expect(await shamal("activate ones")).toEqual(said("Activated topology: ones"));
    expect(await status()).toBe("ACTIVE");
  });

  test("rebalance changes the executors", async () => {
    expect(await shamal("rebalance ones -e twos=1")).toEqual(refused("twos"));
    expect(await shamal("rebalance ones -w 0 -n 1 -e ones=1")).toEqual(said("Topology ones is rebalancing"));
    await cluster.until("one executor of two tasks", async () => {
      const executors = await cluster.evaluate('(await nimbus.describe("ones")).executors');
      return executors.some(({ executor_info: { task_start, task_end } }) => task_end > task_start);
    });
    await cluster.until("the end of the rebalance", async () => (await status()) === "ACTIVE");
  });

  test("kill keeps a topology listed for its wait, and a second kill sets a new one", async () => {
    expect(await shamal("kill absent ones")).toEqual(refused('no topology named "absent"'));
    expect(await status()).toBe("ACTIVE");
    expect(await shamal("kill -i -w 600 absent ones")).toMatchObject({ status: 1, stdout: "Killed topology: ones\n" });
    expect(await status()).toBe("KILLED");
    expect(await shamal("activate ones")).toEqual(refused("KILLED or REBALANCING"));
    expect(await shamal("kill -w 0 ones")).toEqual(said("Killed topology: ones"));
    await cluster.until("the topology's removal", async () => (await row()) === undefined);
  });

  test("ZooKeeper's port and the supervisor's are told from Nimbus's", async () => {
    for (const port of [2181, 6628]) {
      expect(await shamal(`list --nimbus localhost:${port}`)).toEqual(refused("does not answer as Nimbus does"));
    }
  });
});
