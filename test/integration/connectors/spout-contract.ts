// What every reliable spout must do, shown through the command, with real processes and a real server.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, test, vi } from "vitest";
import { startShamal } from "../../cli/shamal.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";

export interface SpoutRig {
  /** The YAML of a spout that decodes JSON into the field `value`, and has the stream `errors`. */
  readonly spout: { readonly builtin: string; readonly options: object; readonly parallelism?: number };
  /** Resolves once the source has these records for good. */
  send(records: readonly string[]): Promise<void> | void;
  /** Ends the server and starts it again on its data, or does what is nearest to that. */
  restart(): Promise<void> | void;
}

const COUNT = 10_000;
const PATIENCE = { timeout: 90_000, interval: 20 };

/** It fails one tuple in ten, and sits on the number in the file `held`, so that one is sure to be pending at a kill. */
const JUDGE = `
import { readFileSync, writeFileSync } from "node:fs";
import { bolt } from "shamal";
export default bolt({
  outputs: ["n"],
  create(context) {
    let seed = context.taskId;
    return {
      execute(tuple, out) {
        const { n, mayHold } = tuple.get("value");
        if (mayHold && readFileSync("held", "utf8") === String(n)) return writeFileSync("holding-" + n, "");
        seed = (seed * 48271) % 2147483647;
        if (seed % 10 === 0) return out.fail(tuple);
        out.emit([n], { anchors: tuple });
        out.ack(tuple);
      },
    };
  },
});`;

/** `setUp` gets the run's working directory. Put `[ci]` in `name` to have it run there. */
export function spoutContract(name: string, setUp: (folder: string) => Promise<SpoutRig> | SpoutRig): void {
  test(`${name}: none of 10,000 records is lost to failures, kills and a restart of the source`, async () => {
    const folder = scratchFolder({ "judge.ts": JUDGE, held: "" });
    const rig = await setUp(folder);
    writeFileSync(join(folder, "contract.yaml"), JSON.stringify(topologyOf(rig)));
    const linesOf = (file: string) =>
      existsSync(join(folder, file)) ? readFileSync(join(folder, file), "utf8").split("\n").slice(0, -1) : [];
    const missing = (upTo: number) => {
      const arrived = new Set(linesOf("arrived.txt"));
      return range(0, upTo).filter((n) => !arrived.has(String(n)));
    };
    const send = (from: number, to: number, held?: number) =>
      rig.send(range(from, to).map((n) => JSON.stringify({ n, mayHold: n === held })));
    /** Leaves one record pending behind many that are acked, and more on their way, when `fault` strikes. */
    const sendAcross = async (from: number, fault: () => Promise<void> | void) => {
      const held = from + 100;
      writeFileSync(join(folder, "held"), String(held));
      await send(from, from + 1500, held);
      await vi.waitFor(() => {
        expect(existsSync(join(folder, `holding-${held}`)), run.output.stderr).toBe(true);
        expect(missing(from + 1500), run.output.stderr).toEqual([held]);
      }, PATIENCE);
      await send(from + 1500, from + 2500);
      await fault();
      writeFileSync(join(folder, "held"), "");
      await send(from + 2500, from + 3000);
    };

    let run = startRun(folder);
    await sendAcross(0, () => kill(workersOf(run)));
    await sendAcross(3000, () => rig.restart());
    await sendAcross(6000, async () => {
      kill([Number(run.child.pid), ...workersOf(run)]);
      await run.ended;
      run = startRun(folder);
    });
    await rig.send(["{not json"]);
    await send(9000, COUNT);
    await vi.waitFor(() => expect(missing(COUNT), run.output.stderr).toEqual([]), PATIENCE);
    await vi.waitFor(() => expect(linesOf("errors.jsonl")).not.toEqual([]), PATIENCE);
    const { record, error, position } = JSON.parse(linesOf("errors.jsonl")[0] as string);
    expect([record, error]).toEqual(["{not json", expect.stringContaining("not JSON")]);
    expect(Object.keys(position)).not.toEqual([]);

    // Records that were repeated may still be on their way, so one run works them off.
    run.child.kill("SIGINT");
    await run.ended;
    await startRun(folder, "--exit-when-idle 1").ended;
    const before = linesOf("arrived.txt").length;
    await send(COUNT, COUNT + 10);
    run = startRun(folder);
    await vi.waitFor(() => expect(missing(COUNT + 10), run.output.stderr).toEqual([]), PATIENCE);
    run.child.kill("SIGINT");
    expect(await run.ended).toMatchObject({ status: 0 });
    expect(linesOf("arrived.txt").length - before, "after a clean stop, nothing is read twice").toBe(10);
  });
}

function topologyOf({ spout }: SpoutRig) {
  return {
    config: { "topology.workers": 2, "topology.message.timeout.secs": 3, "topology.max.spout.pending": 500 },
    spouts: [{ id: "source", ...spout }],
    bolts: [
      { id: "judge", module: "./judge.ts", parallelism: 2 },
      { id: "arrived", builtin: "file", options: { path: "arrived.txt", format: "text", sync: false } },
      { id: "rejected", builtin: "file", options: { path: "errors.jsonl", sync: false } },
    ],
    streams: [
      { from: "source", to: "judge" },
      { from: "judge", to: "arrived" },
      { from: "source", stream: "errors", to: "rejected" },
    ],
  };
}

function startRun(folder: string, flags = "") {
  return startShamal(`run contract.yaml --state-dir state ${flags}`, folder);
}

function workersOf({ child }: ReturnType<typeof startRun>): number[] {
  const children = execFileSync("ps", ["-o", "pid=,args=", "--ppid", String(child.pid)], { encoding: "utf8" });
  const workers = children.split("\n").filter((line) => line.includes("worker-main"));
  expect(workers).toHaveLength(2);
  return workers.map((line) => Number.parseInt(line, 10));
}

function kill(pids: readonly number[]): void {
  for (const pid of pids) process.kill(pid, "SIGKILL");
}

function range(from: number, to: number): number[] {
  return Array.from({ length: to - from }, (_, index) => from + index);
}
