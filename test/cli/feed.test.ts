import { expect, test } from "vitest";
import { shamal, startShamal } from "./shamal.ts";

const boltOf = (body, base = "BasicBolt") => ({
  "b.py": `import os, storm\nclass B(storm.${base}):\n  def process(self, tup):\n    ${body}\nB().run()`,
});
const ECHO = boltOf("storm.emit(tup.values)");

test("prints a bolt's emits, verdicts and logs, answering each line of stdin as it comes", async () => {
  const feed = startShamal(
    "feed -- python3 b.py",
    boltOf(
      'storm.log("hello"); [storm.emit([1 / len(tup.values[0]), word], "words") for word in tup.values[0].split(" ")]',
    ),
  );
  feed.child.stdin.write("a bc\n");
  await expect.poll(() => feed.output.stdout).toContain("ack");
  feed.child.stdin.end("\n");
  const { status, stdout, stderr } = await feed.ended;
  expect(stdout.split("\n")).toEqual([
    'emit [0.25,"a"] on words from #1',
    'emit [0.25,"bc"] on words from #1',
    'ack  #1 ["a bc"]',
    'fail #2 [""]',
    "",
  ]);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(
      /\[bolt:2\] hello[\s\S]*ZeroDivisionError[\s\S]*2 inputs: 1 acked, 1 failed; 2 tuples emitted/,
    ),
  ]);
});

test.each([
  ["in.txt", "", "\ufeffé\r\nb", ['["é"]', '["b"]']],
  ["in.txt", "--fields a,b", "1\t2\t3\n", ['["1","2\\t3"]']],
  [
    "in.JSONL",
    "",
    '\ufeff{"a": 1.0, "b": 18446744073709551616}\r\n\r\n{"b": 2, "a": 1}\n[3, 4]',
    ["[1.0,18446744073709551616]", "[1,2]", "[3,4]"],
  ],
  ["in.txt", "--format json", '"a"\n[["b"]]\n', ['["a"]', '[["b"]]']],
  ["in.txt", "", "", []],
])("reads %s %s", async (name, flags, content, tuples) => {
  const { status, stdout } = await shamal(`feed --json -i ${name} ${flags} -- python3 b.py`, {
    ...ECHO,
    [name]: content,
  });
  expect([
    status,
    [...stdout.matchAll(/"emit","values":(.*),"stream":"default","anchors":\[\d\]}/g)].map(([, values]) => values),
  ]).toEqual([0, tuples]);
});

test("the child is told its input's fields, its source and a subscriber", async () => {
  const source = `
import storm
class B(storm.BasicBolt):
    def initialize(self, conf, context): self.conf, self.context = conf, context
    def process(self, tup):
        names = self.context["task->component"]
        storm.emit([self.conf["mine"], self.context["source->stream->fields"], names[str(tup.task)], names[str(storm.emit([0])[0])]])
B().run()`;
  const { stdout } = await shamal("feed -c mine=1.0 -i in.jsonl -- python3 b.py", {
    "b.py": source,
    "in.jsonl": '{"x": 1}',
  });
  expect(stdout).toContain('emit [1.0,{"input":{"default":["x"]}},"input","output"]');
});

test("a bolt that acks on ticks is waited for", async () => {
  const files = {
    ...boltOf(
      'held = vars(self).setdefault("held", [tup]); tup.stream == "__tick" and held and storm.ack(held.pop())',
      "Bolt",
    ),
    in: "a",
  };
  expect(await shamal("feed -i in -c topology.tick.tuple.freq.secs=0.3 -- python3 b.py", files)).toMatchObject({
    status: 0,
    stdout: 'ack  #1 ["a"]\n',
  });
});

test("a tick follows the last input, however long the period", async () => {
  const files = { ...boltOf("storm.emit([tup.stream])"), in: "a" };
  const { stdout } = await shamal("feed -i in -c topology.tick.tuple.freq.secs=600 -- python3 b.py", files);
  expect(stdout).toMatch(/ack +#1.*\nemit \["__tick"\]/);
});

test.each([
  ["-i in.jsonl -- python3 b.py", /in\.jsonl:2: the line "oops" is not JSON/],
  ["-i wide.jsonl -- python3 b.py", /wide\.jsonl:2: this line has 2 values, but the fields are \[value\]/],
  ["-i in.json -- python3 b.py", /in\.json does not exist\. Did you mean "in\.jsonl"/],
  ["-i in -- python3 missing.py", /before the handshake[\s\S]*missing\.py/],
  ["-i in -- python3 crash.py", /exited with code 3[\s\S]*in hand: \["a"\]/],
  ["-i in --outputs a,b -- python3 b.py", /emitted 1 value, \["a"\], but stream "default" declares 2 fields/],
  ["--spout --outputs a,b -- python3 s.py", /emitted 1 value, \[1\], but stream "default" declares 2 fields/],
  ["-i deep.jsonl -c shamal.value.max.depth=2 -- python3 b.py", /input #2: a value is nested deeper/],
  ["-i latin -- python3 b.py", /latin:3: the text is not UTF-8/],
  ["-i in -c topology.debug=7 -- python3 b.py", /"topology\.debug" is 7/],
])("feed %s says what is wrong", async (args, message) => {
  const files = {
    ...ECHO,
    "crash.py": boltOf("os._exit(3)")["b.py"],
    ...SPOUT,
    in: "a",
    latin: Buffer.from("a\nb\ncafé\n", "latin1"),
    "deep.jsonl": "[1]\n[[[[[1]]]]]",
    "in.jsonl": "1\noops",
    "wide.jsonl": "[1]\n[1, 2]",
  };
  const { status, stderr } = await shamal(`feed ${args}`, files);
  expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/\n +at /);
});

const SPOUT = {
  "s.py": `
import storm
class S(storm.Spout):
    n = 0
    def nextTuple(self): self.n += 1; storm.emit([self.n], id={"n": self.n})
    def ack(self, id): storm.log(f"acked {id}")
S().run()`,
};

test.each(["true", "false"])("pulls from a spout, and acks (batching %s)", async (batching) => {
  const { status, stdout, stderr } = await shamal(
    `feed -n 2 -c shamal.multilang.batching=${batching} -- python3 s.py`,
    SPOUT,
  );
  expect([status, stdout, stderr]).toEqual([
    0,
    'emit [1] id {"n":1}\nemit [2] id {"n":2}\n',
    expect.stringContaining("acked {'n': 2}"),
  ]);
});

test("Ctrl-C ends an endless spout cleanly", async () => {
  const feed = startShamal("feed --spout --log-level warn -- python3 s.py", SPOUT);
  await expect.poll(() => feed.output.stdout.length).toBeGreaterThan(0);
  feed.signalGroup("SIGINT");
  expect((await feed.ended).status).toBe(0);
});

test.each([
  ["python3 b.py", "import storm\nstorm.bolt(lambda line: {'word': line, 'n': 1}).run()"],
  ["node b.cjs", "require('./storm').bolt(({ line }) => ({ word: line, n: 1 }))"],
])("%s, a function, gives values by name with or without --outputs", async (command, source) => {
  const files = { [command.split(" ")[1]]: source, input: "a\n" };
  expect((await shamal(`feed -i input -- ${command}`, files)).stdout).toContain('emit ["a",1]');
  expect((await shamal(`feed -i input --outputs n,word -- ${command}`, files)).stdout).toContain('emit [1,"a"]');
});

test.each([
  ["-i in -- python3 s.py", "is a spout, but was started as a bolt"],
  ["--spout -- python3 b.py", "is a bolt, but was started as a spout"],
  ["-i in -- bash s.sh", "is a spout, but was started as a bolt"],
])("feed %s says that the script has the other role", async (args, message) => {
  const files = { ...ECHO, ...SPOUT, "s.sh": "source storm.sh\nnext() { :; }\nstorm_run_spout", in: "a" };
  expect(await shamal(`feed ${args}`, files)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
});
