// Runs a word count over two workers, and kills its processes at random while it works. Any store will do.
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { Random } from "../../../src/engine/random.ts";
import type { StoreSpec } from "../../../src/topology/state-store.ts";
import { COMMAND, start } from "../../cli/shamal.ts";
import { freePort } from "../../support/free-port.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { projectDir } from "../support/tools.ts";

export const KILLED = join(import.meta.dirname, "killed/topology.ts");
export const SPLITTER = join(projectDir, "examples/trident-word-count");
const VICTIMS = ["child", "worker", "all", "child", "worker", "leader"] as const;
/** The file stays this far ahead, so that no kill finds the topology idle. */
const LEAD_LINES = 3000;
const PATIENCE = { timeout: 120_000, interval: 5 };

export interface KillOptions {
  readonly spout: "transactional" | "opaque";
  readonly state: "transactional" | "opaque" | "non-transactional";
  /** It must hold no state of a topology named "killed". Default: lmdb. */
  readonly store?: StoreSpec;
  readonly kills: number;
  readonly seed?: number;
  /** Comes before each kill, while batches are in flight. */
  readonly beforeKill?: (kill: number) => unknown;
}

/** A few words are in every batch, and most are rare, so that a shorter replay lacks some keys. */
export function randomLines(random: Random, count: number): string {
  const word = () => `w${random.below([5, 200, 5000][random.below(3)])}é`;
  return Array.from({ length: count }, () => `${Array.from({ length: 1 + random.below(8) }, word).join(" ")}\n`).join(
    "",
  );
}

/** As lines of "count word", in order. */
export function countedByUnix(file: string): string[] {
  const script = `export LC_ALL=C; tr ' ' '\\n' < "$0" | sort | uniq -c`;
  const lines = execFileSync("bash", ["-c", script, file], { encoding: "utf8" }).trim().split("\n");
  return lines.map((line) => line.trim()).sort();
}

/** Gives the state's counts, and those of `sort | uniq -c`, in the same form. */
export async function countThroughKills({ spout, state, store = "lmdb", kills, seed = 1, beforeKill }: KillOptions) {
  const [random, folder, port] = [new Random([seed]), scratchFolder({ input: "" }), await freePort()];
  const input = join(folder, "input");
  const config = { input, spout, state, "drpc.http.port": port, "shamal.state.store": JSON.stringify(store) };
  let [written, committed] = [0, 0];

  function launch() {
    const all = { ...config, "topology.workers": 2, tasks: 2 + random.below(3), "shamal.restart.backoff.max.ms": 200 };
    const settings = Object.entries(all).flatMap(([key, value]) => ["-c", `${key}=${value}`]);
    const started = start(
      [...COMMAND, "run", KILLED, "--resources", SPLITTER, "--state-dir", "state", ...settings],
      folder,
    );
    started.child.stderr.on("data", (text: string) => {
      for (const [, lines] of text.matchAll(/committed (\d+) lines/g)) committed = Math.max(committed, Number(lines));
    });
    return started;
  }

  let run = launch();

  async function until(condition: () => unknown) {
    const isOver = () => condition() || run.child.exitCode !== null;
    const isMet = await expect
      .poll(isOver, PATIENCE)
      .toBeTruthy()
      .then(condition, () => false);
    if (!isMet) throw new Error(`it is stuck at line ${committed} of ${written}:\n${run.output.stderr.slice(-4000)}`);
  }

  function topUp() {
    if (written - committed > LEAD_LINES / 2) return;
    appendFileSync(input, randomLines(random, LEAD_LINES));
    written += LEAD_LINES;
  }

  for (let kill = 0; kill < kills; ) {
    // Past every batch that can have been in flight at the last kill, so the topology has recovered.
    const goal = committed + 200;
    await until(() => topUp() ?? committed >= goal);
    await beforeKill?.(kill);
    await until(() => topUp() ?? (!beforeKill || committed >= goal + 400));
    const victim = VICTIMS[kill % VICTIMS.length];
    const leader = run.child.pid;
    const family = descendantsOf(leader);
    const matching = family.filter(({ command }) => command.includes(victim === "child" ? "words.py" : "worker-main"));
    if (matching.length === 0) continue;
    const whole = {
      leader: [leader],
      all: [leader, ...family.filter(({ parent }) => parent === leader).map(({ pid }) => pid)],
    };
    await delay(random.below(20));
    for (const pid of whole[victim] ?? [matching[random.below(matching.length)].pid]) process.kill(pid, "SIGKILL");
    kill++;
    if (!(victim in whole)) continue;
    await expect.poll(() => run.child.signalCode, PATIENCE).toBe("SIGKILL");
    run = launch();
  }

  appendFileSync(input, randomLines(random, 1));
  written++;
  await until(() => committed === written);
  const expected = countedByUnix(input);
  const body = expected.map((line) => line.split(" ")[1]).join(" ");
  const answer = await fetch(`http://127.0.0.1:${port}/drpc/count`, { method: "POST", body });
  const counted = (await answer.json()).map(([word, count]) => `${count} ${word}`).sort();
  run.signalGroup("SIGINT");
  await run.ended;
  return { counted, expected };
}

function descendantsOf(root: number) {
  const table = execFileSync("ps", ["-e", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8" });
  const all = [...table.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)].map(([, pid, parent, command]) => {
    return { pid: Number(pid), parent: Number(parent), command };
  });
  const below = (pid: number) =>
    all.filter(({ parent }) => parent === pid).flatMap((each) => [each, ...below(each.pid)]);
  return below(root);
}
