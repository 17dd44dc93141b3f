import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch-folder.ts";
import { COMMAND, IN_TERMINAL, shamal, start, startShamal } from "./shamal.ts";

const project = (body, count = 5) =>
  scratchFolder({
    "t.yaml": `
config: { divisor: 1.0, shamal.record.max.bytes: 4096, topology.max.spout.pending: 1, shamal.dead.letter.file: dead, shamal.poison.max.crashes: 1 }
spouts: [{ id: numbers, command: seq ${count}, lines: json, outputs: [n] }]
bolts: [{ id: my/bolt, command: python3 b.py, outputs: [n], env: { MINE: kept } }]
streams: [{ from: numbers, to: my/bolt }]`,
    "b.py": `
import os, storm, time
class B(storm.Bolt):
    def initialize(self, conf, context): self.conf = conf
    def process(self, tup):
        n = tup.values[0]
        ${body}
        storm.emit([[n / self.conf["divisor"], os.environ["MINE"]]], anchors=[tup]); storm.ack(tup)
B().run()`,
  });

test("a crash names its recording, and the replay of that crashes on the same tuple", async () => {
  const folder = project("assert n != 3, 'three'");
  const recorded = await shamal("run t.yaml --record rec", folder);
  const [, args] = /replay: shamal (replay rec\/my_bolt-2\.1\.jsonl)/.exec(recorded.stderr);
  const { status, stdout, stderr } = await shamal(args, folder);
  expect([status, stdout]).toEqual([
    1,
    'emit [[1.0,"kept"]] from #1\nack  #1 [1]\nemit [[2.0,"kept"]] from #2\nack  #2 [2]\nfail #3 [3]\n',
  ]);
  expect(stderr).toMatch(/in hand: \[3\] from numbers:default[\s\S]*AssertionError: three/);
  expect(readFileSync(join(folder, "dead"), "utf8").trim().split("\n")).toHaveLength(1);
  expect(statSync(join(folder, "rec/my_bolt-2.1.jsonl")).mode & 0o777).toBe(0o600);
});

test("a recording keeps the latest input, a task its latest recordings, and an earlier run its own", async () => {
  const folder = project("assert n > 7", 500);
  await shamal("run t.yaml --record rec", folder);
  const names = [4, 5, 6, 7, 8].map((number) => `my_bolt-2.${number}.jsonl`);
  expect(readdirSync(join(folder, "rec")).sort()).toEqual(names);
  const { status, stdout } = await shamal(`replay rec/${names[4]}`, folder);
  const replayed = [...stdout.matchAll(/ack +#\d+ \[(\d+)\]/g)].map(([, n]) => Number(n));
  expect([status, replayed]).toEqual([0, replayed.map((_, index) => 501 - replayed.length + index)]);
  expect(replayed.length).toSatisfy((count) => count > 25 && count < 80);
  await shamal("run t.yaml --record rec", folder);
  expect(readdirSync(join(folder, "rec"))).toEqual(expect.arrayContaining([...names, "my_bolt-2.16.jsonl"]));
});

test("a spout is replayed with its verdicts", async () => {
  const run = startShamal("run t.yaml --record rec", {
    "t.yaml": "config: { topology.max.spout.pending: 1 }\nspouts: [{ id: s, command: python3 s.py, outputs: [n] }]",
    "s.py": `
import storm
class S(storm.Spout):
    n = 0
    def nextTuple(self): self.n += 1; storm.emit([self.n], id=[self.n / 1])
    def ack(self, id): assert id != [3], f"cannot ack {id}"
S().run()`,
  });
  await expect.poll(() => run.output.stderr).toContain("replay: ");
  run.child.kill("SIGKILL");
  const { status, stdout, stderr } = await shamal("replay rec/s-2.1.jsonl", run.cwd);
  expect([status, stdout, stderr]).toEqual([
    1,
    "emit [1] id [1.0]\nemit [2] id [2.0]\nemit [3] id [3.0]\n",
    expect.stringContaining("cannot ack [3.0]"),
  ]);
});

const VERSION_1 = `{"recording":1,"role":"bolt","command":["python3","b.py"],"cwd":"/gone","env":{"MINE":"old"},"conf":{"divisor":2},"context":{"taskid":2,"componentid":"b"}}
{"comp":"s","stream":"default","task":1,"tuple":[1]}
{"msgpack":"hKRjb21woXOmc3RyZWFtoWSkdGFzawGldHVwbGWRAw=="}
`;

test("a recording of format 1 is read, from another machine too", async () => {
  const folder = project("");
  const { stdout } = await start(["sh", "-c", 'printf %s "$0" > r; exec "$@" replay r', VERSION_1, ...COMMAND], folder)
    .ended;
  expect(stdout).toMatch(/\[0\.5,"old"\][\s\S]*\[1\.5,"old"\]/);
});

test.each([
  ["", /r is empty/],
  ["hello", /r:1: it is not a recording/],
  ['{"recording":2}', /r:1: it has format version 2.*Upgrade/],
  [`${VERSION_1.split("\n")[0]}\n{"comp":`, /r:2: it is not a recorded tuple/],
])("the file %j is refused", async (r, message) => {
  expect(await shamal("replay r", { r })).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
});

test.each([
  ["breakpoint()", "n == 3 and breakpoint()", [], ""],
  [
    "shamal_pdb",
    "assert n != 3 or not os.environ.get('SHAMAL_TTY')",
    ["--", "python3", "-m", "shamal_pdb", "-c", "b 7, n == 3", "-c", "c", "b.py"],
    "",
  ],
])("a replay stops in pdb on the terminal, by %s", async (_name, body, command) => {
  const folder = project(command.length > 0 ? body : `os.environ.get('SHAMAL_TTY') and ${body}`);
  await shamal("run t.yaml --record rec", folder);
  const replay = start([...IN_TERMINAL, ...COMMAND, "replay", "rec/my_bolt-2.1.jsonl", ...command], folder);
  await expect.poll(() => replay.output.stdout).toContain("(Pdb) ");
  replay.child.stdin.write("p n * 111\n");
  await expect.poll(() => replay.output.stdout).toContain("333");
});

test("--debug suspends a component's timeouts, and those of its tuples", async () => {
  const folder = project("time.sleep(1.5)", 1);
  const short = "-c topology.subprocess.timeout.secs=0.5 -c topology.message.timeout.secs=0.5";
  const { status, stderr } = await shamal(`run t.yaml ${short} --debug my/bolt`, folder);
  expect([status, /WARN|ERROR/.test(stderr)]).toEqual([0, false]);
  expect(await shamal("run t.yaml --debug my/blot", folder)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Did you mean "my/bolt"?'),
  });
});

test.each([
  ["a.jsonl", /a\.jsonl:2: it is not a recorded verdict/],
  ["a.jsonl b.jsonl", /a\.jsonl and b\.jsonl are both recordings/],
])("replay %s is refused", async (args, message) => {
  const header = { recording: 1, role: "spout", command: ["true"], cwd: ".", conf: {}, context: {} };
  const files = { "a.jsonl": `${JSON.stringify(header)}\n{"after":0,"verdict":"nack","id":1}` };
  expect(await shamal(`replay ${args}`, files)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
});
