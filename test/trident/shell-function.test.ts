import { expect, test } from "vitest";
import { shellFunction } from "../../src/trident/index.ts";
import { Rig } from "../support/child-rig.ts";
import { LINES, through, WORDS } from "./through-child.ts";

const split = (body: string) => `
handshake()
for each in tuples():
    words = each["tuple"][0].split()
    ${body}`;

const STYLES = {
  anchors: 'for word in words: emit([word], anchors=[each["id"]])\n    ack(each)',
  "does not anchor": "for word in words: emit([word])\n    ack(each)",
  "acks first": "ack(each)\n    for word in words: emit([word])",
};

test.for(Object.keys(STYLES))("each emit goes to its own row, from a child that %s", async (style) => {
  const rig = new Rig();
  expect(await through(rig, rig.plain(split(STYLES[style])))).toEqual(WORDS);
  expect(rig.complaints).toEqual([]);
});

test("our adapter speaks the batched dialect, and knows the fields and its config", async () => {
  const rig = new Rig();
  rig.file("build.sh", "echo built > built");
  const child = rig.storm(`
    class Split(storm.BasicBolt):
        def initialize(self, conf, context):
            storm.log(json.dumps([conf["mark"], context["source->stream->fields"], open("built").read()]))
        def process(self, tup):
            for word in tup.values[0].split(): storm.emit([word])
    Split().run()`);
  expect(await through(rig, { ...child, config: { mark: 7 }, build: ["sh", "build.sh"] })).toEqual(WORDS);
  expect(rig.log).toContain('[7, {"trident": {"default": ["line"]}}, "built\\n"]');
  expect(rig.log).toMatch(/speaks .*batch/);
});

test("a child may hold rows until a tick, and settle them in any order", async () => {
  const rig = new Rig();
  const child = rig.plain(`
    handshake()
    held = []
    for each in tuples():
        if each["stream"] != "__tick": held.append(each); continue
        while held:
            row = held.pop()
            for word in row["tuple"][0].split(): emit([word], anchors=[row["id"]])
            ack(row)`);
  const rows = await through(rig, { ...child, config: { "topology.tick.tuple.freq.secs": 1 } }, { batchSize: 100 });
  expect(rows.toSorted()).toEqual(WORDS.toSorted());
});

test("a child that works on several rows and does not anchor is given one at a time", async () => {
  const rig = new Rig();
  const child = rig.plain(`
    import threading
    lock = threading.Lock()
    def work(row):
        with lock:
            for word in row["tuple"][0].split(): send(command="emit", tuple=[word], need_task_ids=False)
            ack(row)
    handshake()
    while each := read():
        if each["stream"] == "__heartbeat":
            with lock: send(command="sync")
        else:
            threading.Timer({"a1 b1": 0.2}.get(each["tuple"][0], 0.002), work, [each]).start()`);
  expect(await through(rig, child)).toEqual(WORDS);
  expect(rig.log).toContain("made an emit with no anchor while it held several rows");
});

test("as a filter, any emit keeps the row; two children in one task keep their own config", async () => {
  const rig = new Rig();
  const child = rig.plain(`
    digit = handshake()["conf"]["digit"]
    for each in tuples():
        if digit in each["tuple"][0]: emit([])
        ack(each)`);
  const having = (digit) => shellFunction({ ...child, config: { digit } });
  const use = (stream) => stream.filter(having("1"), { inputs: ["line"] }).filter(having("7"), { inputs: ["line"] });
  expect(await through(rig, child, { use })).toEqual(LINES.filter(([, line]) => /1/.test(line) && /7/.test(line)));
});

test.for([
  ["fails a row", 'send(command="fail", id=each["id"]); continue', /`.*child1.py` failed the row \["a100 b100"\]/],
  ["exits", "sys.exit(3)", /exited with code 3.*in hand: \["a100 b100"\]/s],
  ["emits too much", 'emit([1, 2], anchors=[each["id"]])', /emitted \[1,2\], but a row here is a list of 1 value/],
  ["emits on another stream", 'emit([1], stream="side")', /"side", but a Trident function has only the default/],
])("the batch is replayed after the child %s", async ([, mishap, message]) => {
  const rig = new Rig();
  const child = rig.plain(split(`if "a100" in words and first_life(): ${mishap}\n    ${STYLES.anchors}`));
  expect(await through(rig, child)).toEqual(WORDS);
  expect(rig.log).toMatch(message);
});

test("a child that never settles a row is named", async () => {
  const rig = new Rig();
  const child = rig.plain(
    `forgets = first_life()${split(`if "a100" in words and forgets: continue\n    ${STYLES.anchors}`)}`,
  );
  expect(await through(rig, child, { config: { "topology.message.timeout.secs": 2 } })).toEqual(WORDS);
  expect(rig.log).toContain("has not acked or failed 1 row in 2 seconds");
});

test("an emit that can belong to no row stops the run", async () => {
  const rig = new Rig();
  const child = rig.plain(split(`${STYLES.anchors}\n    if "a149" in words: emit(["late"])`));
  await expect(through(rig, child, { stays: true })).rejects.toThrow(
    'emitted ["late"] when it had settled all its rows',
  );
});

test("a program that is not there stops the run at its start", async () => {
  await expect(through(new Rig(), { command: ["no-such-program"] })).rejects.toThrow(
    /could not start.*no-such-program/s,
  );
});

test("wrong options are named", () => {
  expect(shellFunction({ command: "python3 x.py" }).fault).toContain('has "command" "python3 x.py". It must be a list');
  expect(shellFunction({ command: ["x"], output: [] }).fault).toContain('Did you mean "outputs"?');
  expect(shellFunction({ command: ["x"], config: { "topology.workers": 2 } }).fault).toContain("whole topology");
  const config = { "topology.tick.tuple.freq.secs": "soon" };
  expect(shellFunction({ command: ["x"], config }).fault).toContain('"topology.tick.tuple.freq.secs" "soon"');
});
