import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import process from "node:process";
import { expect, test } from "vitest";
import { startShamal } from "../cli/shamal.ts";
import { isAlive, python } from "../support/child-rig.ts";

const FILES = {
  "t.yaml": `spouts: [{ id: stubborn, command: [${JSON.stringify(python)}, stubborn.py] }]`,
  "stubborn.py": `
import json, os, signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
folder = json.loads(sys.stdin.readline())["pidDir"]
print("ready", json.dumps([folder, os.getpid(), subprocess.Popen(["sleep", "600"]).pid]), file=sys.stderr)
time.sleep(600)`,
};

async function startStubborn() {
  const host = startShamal("run t.yaml", FILES);
  await expect.poll(() => host.output.stderr).toMatch(/ready .*\n/);
  const [folder, ...pids] = JSON.parse(/ready (.*)/.exec(host.output.stderr)[1]);
  return { host: host.child, folder, pids };
}

function reaperOf(host) {
  const table = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8" });
  return Number(new RegExp(`^ *(\\d+) +${host.pid} .*shamal-reaper`, "m").exec(table)?.[1]);
}

test.each([
  ["running", "SIGCONT"],
  ["stopped", "SIGSTOP"],
])(
  "a %s child that ignores EOF and SIGTERM, and its own child, end with a host that is killed",
  async (_name, signal) => {
    const { host, folder, pids } = await startStubborn();
    process.kill(pids[0], signal);
    host.kill("SIGKILL");
    await expect
      .poll(() => [...pids.map(isAlive), existsSync(folder)], { timeout: 8000 })
      .toEqual([false, false, false]);
  },
);

test("a reaper that is killed is replaced", async () => {
  const { host, pids } = await startStubborn();
  const first = reaperOf(host);
  process.kill(first, "SIGKILL");
  await expect.poll(() => reaperOf(host)).toSatisfy((pid) => pid > 0 && pid !== first);
  host.kill("SIGKILL");
  await expect.poll(() => pids.map(isAlive), { timeout: 8000 }).toEqual([false, false]);
});
