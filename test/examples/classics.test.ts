import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { run, shellBolt, topology } from "shamal";
import { describe, expect, test } from "vitest";
import { COMMAND, start } from "../cli/shamal.ts";
import { python, Rig } from "../support/child-rig.ts";
import { listSpout } from "../support/simulation.ts";

const project = join(import.meta.dirname, "../..");
const example = (path) => join(project, "examples", path);

/** Runs an example that ends by itself. `logged` has the tuples that reached its bolt `log`. */
async function runExample(name, config = {}) {
  const logs = [];
  const summary = await run(example(`${name}/topology.yaml`), {
    config: { "shamal.strict": true, ...config },
    log: (record) => logs.push(record),
  });
  expect(summary.clean).toBe(true);
  const tuples = logs.filter(({ component }) => component === "log").map(({ message }) => /\[.*/.exec(message)[0]);
  return {
    logged: tuples.sort().map((json) => JSON.parse(json)),
    complaints: logs.filter(({ level }) => level === "warn" || level === "error").map(({ message }) => message),
    stats: Object.fromEntries(summary.components.map((component) => [component.id, component])),
  };
}

test("exclamation adds three marks, twice", async () => {
  const { logged, complaints } = await runExample("exclamation");
  expect([logged.flat(), complaints]).toEqual([
    ["ahoy!!!!!!", "all hands!!!!!!", "cast off!!!!!!", "land ho!!!!!!"],
    [],
  ]);
});

describe("rolling top words", () => {
  test("its ranking follows the season, until Ctrl-C", async () => {
    const quickly = ["-c", "topology.tick.tuple.freq.secs=0.1", "-c", "rolling.season.secs=1"];
    const { output, signalGroup, ended } = start([
      ...COMMAND,
      "run",
      example("rolling-top-words/topology.ts"),
      ...quickly,
    ]);
    await expect.poll(() => output.stdout).toMatch(/^dust \d+, haze \d+, heat \d+$.*^rain \d+, fog \d+, gale \d+$/ms);
    signalGroup("SIGINT");
    expect((await ended).status).toBe(0);
  });

  test("a word counts for as many ticks as the window has, and then is 0 once", () => {
    const script = `from rolling_count import count, slide
for words in "aab", "a", "", "", "":
    for word in words: count(word)
    print(*(f"{word}{total}" for word, total in slide({"rolling.window.ticks": 2})))`;
    const env = { ...process.env, PYTHONPATH: join(project, "adapters/python") };
    const printed = execFileSync(python, ["-c", script], { cwd: example("rolling-top-words"), env, encoding: "utf8" });
    expect(printed).toBe("a2 b1\na3 b1\na1 b0\na0\n\n");
  });
});

describe("single join", () => {
  test("each ship's cargo meets its berth", async () => {
    const { logged, stats } = await runExample("single-join");
    expect(logged).toEqual([
      ["Curlew", "dates", 3],
      ["Gannet", "pearls", 1],
      ["Petrel", "salt", 4],
      ["Tern", "timber", 2],
    ]);
    expect(stats).toMatchObject({ cargoes: { acked: 4 }, berths: { acked: 4 } });
  });

  test("a tuple with no partner is failed by the ticks", async () => {
    const rig = new Rig();
    const command = [python, example("single-join/single_join.py")];
    const join = shellBolt({ command, config: { "topology.tick.tuple.freq.secs": 0.05 } });
    const graph = topology("lonely")
      .spout("cargoes", listSpout([["Curlew"]], { verdicts: rig.verdicts }))
      .bolt("join", { from: "cargoes" }, join);
    const { clean } = await rig.run(graph); // A timeout would leave it unclean.
    expect([clean, rig.verdicts]).toEqual([true, [["fail", 0]]]);
  });
});

describe("retry limit", () => {
  test("one parcel arrives at its last retry, and one is given up", async () => {
    const { logged, complaints, stats } = await runExample("retry-limit");
    expect(Object.fromEntries(logged)).toEqual({ bakery: 1, lighthouse: 3, school: 1 });
    expect(complaints).toEqual(["Gave up on the shipwreck at attempt 3"]);
    expect(stats.parcels).toMatchObject({ emitted: 8, acked: 3, failed: 5 });
  });

  test("the limit comes from the config", async () => {
    const { complaints } = await runExample("retry-limit", { "parcels.max.retries": 0 });
    expect(complaints).toEqual(["Gave up on the lighthouse at attempt 1", "Gave up on the shipwreck at attempt 1"]);
  });
});
