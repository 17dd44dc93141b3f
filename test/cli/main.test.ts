import { describe, expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { COMMAND, IN_TERMINAL, shamal, start, startShamal } from "./shamal.ts";

const ENDLESS = {
  "t.yaml":
    "spouts: [{id: words, builtin: test-words}]\nbolts: [{id: log, builtin: log}]\nstreams: [{from: words, to: log}]",
};

/** A spout over `source`, and a bolt with these methods. */
function module(bolt: string, source = "[[1], [2], [3]]") {
  return {
    "t.ts": `import { basicBolt, iterableSpout, topology } from "shamal";
export default topology("demo").spout("numbers", iterableSpout({ outputs: ["n"], source: () => ${source} }))
  .bolt("work", { from: "numbers" }, basicBolt({ create: (context) => ({ ${bolt} }) }));`,
  };
}

const FOR_EVER = "(function* () { for (;;) yield [1]; })()";
const OUR_STACK = /dist\/|node:internal/;
const records = (stderr: string) =>
  stderr
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

describe("usage", () => {
  test("--version", async () => {
    expect(await shamal("--version")).toEqual({ status: 0, stdout: `${manifest.version}\n`, stderr: "" });
  });

  test.each([
    ["", "Usage:"],
    ["rnu t.yaml", "Did you mean run?"],
    ["run", "missing required argument"],
    ["run a.yaml b.yaml", "too many arguments"],
    ["run t.yaml -c novalue", "key=value"],
    ["run t.yaml --duration 10s", "number of seconds"],
    ["run t.yaml --exit-when-idle 0", "above 0"],
    ["run t.yaml --log-level loud", "Allowed choices"],
    ["run t.yaml --resources nowhere", "no such folder"],
    ["run t.yaml --resources t.yaml", "must be a folder"],
  ])("'%s' exits 2", async (args, text) => {
    expect(await shamal(args, ENDLESS)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(text) });
  });
});

describe("validate", () => {
  test("passes a topology, and prints its warnings", async () => {
    expect(await shamal("validate t.yaml -c max.spout.pending=5", ENDLESS)).toEqual({
      status: 0,
      stdout: "t is valid: 1 spout, 1 bolt, 2 tasks\n",
      stderr: expect.stringMatching(/^-c: warning: .*\n$/),
    });
  });

  test.each(["validate", "run"])("%s lists every problem and exits 1", async (command) => {
    const files = { "t.yaml": ENDLESS["t.yaml"].replace("from: words", "from: wrods") };
    const { status, stderr } = await shamal(`${command} t.yaml -c topology.debug=yes`, files);
    expect(status).toBe(1);
    expect(stderr.split("\n")).toEqual([
      't.yaml:3:18: error: bolt "log" reads from "wrods", which is no component. Did you mean "words"?',
      '-c: error: config "topology.debug" is "yes". It must be true or false.',
      "",
    ]);
  });

  test("takes both filters", async () => {
    const files = {
      "t.yaml": `${ENDLESS["t.yaml"]}\nname: \${stage}-\${ENV-TERM}`,
      "a.properties": "stage=dev",
    };
    expect((await shamal("validate t.yaml --filter a.properties --env-filter", files)).stdout).toMatch(/^dev-xterm is/);
  });

  test.each([
    ["await new Promise(() => {});", "t.ts: error: loading never finished"],
    ['await new Promise(() => setTimeout(() => { throw new Error("late"); }));', "t.ts:1: error: late"],
  ])("reports a module that never finishes loading: %#", async (code, text) => {
    expect(await shamal("validate t.ts", { "t.ts": code })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(text),
    });
  });
});

describe("run", () => {
  test("ends with its spouts, though a timer is left, and all that was printed arrives", async () => {
    const bolt = 'execute() { setInterval(() => {}, 1000); console.log("x".repeat(999_999)); }';
    const { status, stdout, stderr } = await shamal("run t.ts", module(bolt));
    expect([status, stdout.length]).toEqual([0, 3_000_000]);
    expect(stderr).toMatch(/^numbers +1 +3 +- +3 +0 +0 +0\nwork +1 +0 +3 +3 +0 +0 +0\ndemo finished cleanly after/m);
    expect(stderr).not.toContain("\x1b");
  });

  test("hands -c, --strict and --resources to the components", async () => {
    const bolt = "execute() {}, prepare() { console.log(JSON.stringify([context.config, context.resources])); }";
    const { stdout } = await shamal("run t.ts -c a=1 -c b=x -c a=[2] --strict --resources data", {
      ...module(bolt),
      "data/a": "",
    });
    expect(JSON.parse(stdout)).toMatchObject([
      { a: [2], b: "x", "shamal.strict": true },
      expect.stringMatching(/^\/.*\/data$/),
    ]);
  });

  test("--duration ends an endless topology, and --log-level hides its log but not the summary", async () => {
    const { status, stderr } = await shamal("run t.yaml --duration 0.2 --log-level warn", ENDLESS);
    expect(status).toBe(0);
    expect(stderr).toMatch(/^component .*finished cleanly/s);
  });

  test("--exit-when-idle ends a topology whose source has gone quiet", async () => {
    const quiet = "(async function* () { yield [1]; await new Promise(() => {}); })()";
    expect((await shamal("run t.ts --exit-when-idle 0.2", module("execute() {}", quiet))).status).toBe(0);
  });

  test.each([
    ['execute() {}, prepare() { return new Promise(() => setTimeout(() => { throw new Error("boom"); })); }'],
    ['execute() { Promise.reject(new Error("boom")); }'],
    ['execute() { context.abort(new Error("boom")); }'],
  ])("an error stops it with the user's line and status 1: %#", async (bolt) => {
    const { status, stderr } = await shamal("run t.ts", module(bolt, FOR_EVER));
    expect(status).toBe(1);
    expect(stderr).toMatch(/stopped by an error.*boom.*t\.ts:3/s);
    expect(stderr).not.toMatch(OUR_STACK);
  });

  test("a slow reader of the log loses none of it", async () => {
    const run = startShamal(
      "run t.ts",
      module('execute() { console.log("go"); context.log.error("y".repeat(3000)); }', "Array(60).fill([1])"),
    );
    run.child.stderr.pause();
    await expect.poll(() => run.output.stdout).toContain("go");
    run.child.stderr.resume();
    expect((await run.ended).stderr.match(/y{3000}/g)).toHaveLength(60);
  });

  test.each(["stdout", "stderr"])("drains when the reader of %s has gone", async (name) => {
    const run = startShamal("run t.ts", module('execute() { console.log("out"); console.error("err"); }', FOR_EVER));
    await expect.poll(() => run.output[name]).not.toBe("");
    run.child[name].destroy();
    const { status, stderr } = await run.ended;
    expect(status).toBe(0);
    expect(stderr).not.toMatch(/EPIPE/);
  });
});

describe("--log-format json", () => {
  test("makes every line a record, whatever the user's code prints, and the last one the summary", async () => {
    const bolt =
      'execute() {}, prepare() { context.log.info("a\\nb"); console.error("c"); process.stderr.write("d\\n"); process.emitWarning("e"); }';
    const lines = records((await shamal("run t.ts --log-format json", module(bolt))).stderr);
    expect(lines).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ level: "info", component: "work", task: 3, message: "a\nb" }),
        expect.objectContaining({ source: "stderr", message: "c" }),
        expect.objectContaining({ source: "stderr", message: "d" }),
      ]),
    );
    expect(lines.at(-1).summary).toMatchObject({
      clean: true,
      losses: [],
      components: [{ acked: 3 }, { executed: 3 }],
    });
  });

  test("covers problems and usage errors", async () => {
    const invalid = await shamal("run t.yaml --log-format=json", { "t.yaml": "\nbolts: []" });
    expect(records(invalid.stderr)).toMatchObject([{ level: "error", file: "t.yaml", line: 2, column: 1 }]);
    const misused = await shamal("run t.yaml --duration never --log-format json");
    expect(records(misused.stderr)[0].message).toContain("--duration");
  });
});

describe("signals to the process group", () => {
  test.each(["SIGINT", "SIGTERM"] as const)("%s drains, a child included", async (signal) => {
    const run = startShamal("run t.yaml --log-format json", {
      "t.yaml": `
spouts: [{id: words, builtin: test-words}]
bolts: [{id: echo, command: python3 echo.py, outputs: [word]}, {id: log, builtin: log}]
streams: [{from: words, to: echo}, {from: echo, to: log}]`,
      "echo.py":
        "import storm\nclass Echo(storm.BasicBolt):\n  def process(self, tup): storm.emit(tup.values)\nEcho().run()",
    });
    await expect.poll(() => run.output.stderr).toContain("source: echo");
    run.signalGroup(signal);
    const { status, stderr } = await run.ended;
    const [words, echo, log] = records(stderr).at(-1).summary.components;
    expect([status, echo.restarts, log.executed]).toEqual([0, 0, words.emitted]);
  });

  test("a second Ctrl-C does not wait for the drain", async () => {
    const run = startShamal("run t.ts", module('execute() { console.log("stuck"); return new Promise(() => {}); }'));
    await expect.poll(() => run.output.stdout).toContain("stuck");
    run.signalGroup("SIGINT");
    await expect.poll(() => run.output.stderr).toContain("draining");
    run.signalGroup("SIGINT");
    expect(await run.ended).toMatchObject({ status: 130, stderr: expect.stringContaining("interrupted") });
  });
});

test("on a terminal, the live table makes way for the log, for stdout and for the summary", async () => {
  const slow =
    "(async function* () { for (;;) yield [await new Promise((resolve) => setTimeout(resolve, 100, 1))]; })()";
  const files = module('execute() { context.log.info("logged"); console.log("printed"); }', slow);
  const run = start([...IN_TERMINAL, ...COMMAND, "run", "t.ts"], files);
  await expect.poll(() => run.output.stdout).toMatch(/pending.*logged.*printed/s);
  run.child.stdin.write("\x03");
  const { stdout } = await run.ended;
  expect(stdout).toMatch(
    /component +in\/s +out\/s +backlog +latency +failed\r\n.*\r\n\w+ +\d+ +0 +\d+ +[\d.]+ ms +0\r\n/,
  );
  const screen = screenAfter(stdout);
  expect(screen.filter((line) => line.includes("/s") || line === "")).toEqual([]);
  expect(screen.filter((line) => line.includes("logged")).length).toBe(stdout.split("logged").length - 1);
  expect(screen.at(-1)).toContain("finished cleanly");
});

/** The lines that a terminal is left showing. */
function screenAfter(output) {
  const lines = [""];
  for (const part of output.split(/(\r\n|\r.\[K|.\[A|.\[\?7[lh])/)) {
    if (part === "\r\n") lines.push("");
    else if (part === "\x1b[A") lines.pop();
    else if (!part.startsWith("\x1b[?7")) lines[lines.length - 1] = part === "\r\x1b[K" ? "" : lines.at(-1) + part;
  }
  return lines.slice(0, -1);
}
