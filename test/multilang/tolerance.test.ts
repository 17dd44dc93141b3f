import { describe, expect, test } from "vitest";
import { numbers, Rig } from "../support/child-rig.ts";

const perTuple = (body) => `handshake()\nfor each in tuples():\n  id = each["id"]\n  ${body}`;
const acked = numbers(3).map(([id]) => ["ack", id]);
const failed = numbers(3).map(([id]) => ["fail", id]);
const STRICT = { config: { "shamal.strict": true } };

async function through(source, options = {}) {
  const rig = new Rig();
  return Object.assign(rig, { summary: await rig.bolt(rig.plain(source), numbers(3), options) });
}

describe.each([
  [
    "multi-line JSON, CRLF and blank lines",
    `
    import plain
    plain.send = lambda **message: write("\\r\\n" + json.dumps(message, indent=1).replace("\\n", "\\r\\n") + "\\r\\n\\r\\nend\\r\\n")
    handshake()
    for each in tuples(): echo(each)`,
  ],
  ["its pid before it reads the handshake, and no pid file", "send(pid=1); read()\nfor each in tuples(): echo(each)"],
  ["null fields", perTuple('emit(each["tuple"], anchors=None, stream=None, task=None, need_task_ids=None); ack(each)')],
  ["one bare anchor", perTuple('emit(each["tuple"], anchors=id); ack(each)')],
  ["extra syncs", perTuple('send(command="sync"); echo(each); send(command="sync")')],
  ["a log before its pid", 'log("early")\nhandshake()\nfor each in tuples(): echo(each)', /sent "log" before its pid/],
  ["task 0", perTuple('assert emit(each["tuple"], task=0) == [3]; ack(each)'), /"task": 0/],
  ["numeric ids", perTuple('emit(each["tuple"], anchors=[int(id)]); send(command="ack", id=int(id))'), /as a number/],
  [
    "an ack of a heartbeat in place of a sync",
    `
    handshake()
    while True:
        each = command()
        echo(each) if each["tuple"] else ack(each)`,
    /acked a heartbeat/,
  ],
])("a child that sends %s", (_name, source, strictError) => {
  test("works", async () => {
    const rig = await through(source);
    expect([rig.received, rig.verdicts, rig.complaints]).toEqual([numbers(3), acked, []]);
  });

  test(strictError ? "is an error in strict mode" : "works in strict mode, as on Storm", async () => {
    expect((await through(source, STRICT)).summary.error?.message).toEqual(
      strictError && expect.stringMatching(strictError),
    );
  });
});

describe.each([
  [
    "acks twice",
    "ack(each); ack(each)",
    acked,
    /^the child acked the tuple id "1", which it had already acked or failed/,
  ],
  [
    "fails after its ack",
    'ack(each); send(command="fail", id=id)',
    acked,
    /failed the tuple id "1".*first verdict stands/,
  ],
  ["acks after its fail", 'send(command="fail", id=id); ack(each)', failed, /acked the tuple id "1"/],
  [
    "acks an unknown id",
    'send(command="ack", id="x"); ack(each)',
    acked,
    /acked the tuple id "x", which it was never sent/,
  ],
  [
    "anchors a settled id",
    "ack(each); emit([1], anchors=[id])",
    acked,
    /anchored an emit to the tuple id "1".*not tracked/,
  ],
  [
    "anchors an unknown id",
    'emit([1], anchors=[id, "999"]); ack(each)',
    acked,
    /anchored an emit to the tuple id "999"/,
  ],
  ["sends an unknown command", 'send(command="akc"); ack(each)', acked, /"akc".*not one of its commands/],
])("a child that %s", (_name, body, verdicts, warning) => {
  test("gets one warning, and its first verdict stands", async () => {
    const rig = await through(perTuple(body));
    expect([rig.verdicts, rig.complaints]).toEqual([verdicts, [expect.stringMatching(warning)]]);
    expect(rig.logs.find(({ level }) => level === "warn").component).toBe("child");
  });

  test("is an error in strict mode", async () => {
    expect((await through(perTuple(body), STRICT)).summary.error.message).toContain("Strict mode");
  });
});

describe.each([
  [
    "on an undeclared stream",
    '[1], stream="nope", anchors=[id]',
    'emitted [1] on stream "nope", which this component does not declare. It declares "default" [value]',
  ],
  [
    "too many fields",
    "[1, 2], anchors=[id]",
    'emitted 2 values, [1,2], but stream "default" declares 1 field, [value]',
  ],
  ["too few fields, unanchored", "[]", "emitted 0 values"],
  ["what is not a list", '"word", anchors=[id]', 'emitted "word" as a tuple, which must be a list'],
  ["a value nested too deeply", '[json.loads("[" * 300 + "]" * 300)], anchors=[id]', "shamal.value.max.depth"],
])("a child that emits %s", (_name, args, message) => {
  const source = perTuple(`assert emit(${args}) == []; ack(each)`);

  test("has its input failed, and still gets its reply", async () => {
    const rig = await through(source);
    expect([rig.verdicts, rig.received, rig.pids().length]).toEqual([failed, [], 1]);
    expect(rig.complaints).toEqual(new Array(3).fill(expect.stringContaining(message)));
    expect(rig.complaints[2]).toContain("Its input [2] from source:default has failed");
  });

  test("is an error in strict mode", async () => {
    expect((await through(source, STRICT)).summary.error.message).toContain(message);
  });
});

describe("prints to stdout", () => {
  const source = `
    print("before the handshake")
    handshake()
    for each in tuples():
        print("between")
        print('{"command": "fail", "id": "%s"}' % each["id"])
        print("glued", end="")
        echo(each)`;

  test("become log lines of that task, and no frame is lost", async () => {
    const rig = await through(source);
    expect([rig.received, rig.verdicts]).toEqual([numbers(3), acked]);
    const printed = rig.logs.filter((record) => record.source === "stdout" && record.component === "child");
    const perInput = (id) => ["between", `{"command": "fail", "id": "${id}"}`, "glued"];
    expect(printed.map(({ message }) => message)).toEqual(["before the handshake", ...[1, 2, 3].flatMap(perInput)]);
  });

  test("are an error in strict mode", async () => {
    expect((await through(source, STRICT)).summary.error.message).toContain('printed "before the handshake" to stdout');
  });
});

test("log and error reach the log at their levels, and like metrics fail nothing", async () => {
  const rig = new Rig();
  const body = `
  for level in (0, 1, 2, 3, 4, 9, None): send(command="log", msg=f"level {level}", level=level)
  send(command="error", msg="oops"); send(command="metrics", name="seen", params=2); ack(each)`;
  await rig.bolt(rig.plain(perTuple(body)), numbers(1));
  expect(rig.logs.slice(1).map(({ level, message }) => `${level}: ${message}`)).toEqual([
    ...["trace", "debug", "info", "warn", "error"].map((name, level) => `${name}: level ${level}`),
    "info: level 9",
    "info: level None",
    "error: oops",
  ]);
  expect(rig.verdicts).toEqual([["ack", 0]]);
});

test("only an emit that asks gets task ids", async () => {
  const rig = new Rig();
  const body = `
  send(command="emit", tuple=[0], need_task_ids=False); send(command="emit", tuple=[0], stream="side", task=99)
  emit([emit([0], stream="side")]); ack(each)`;
  await rig.bolt({ ...rig.plain(perTuple(body)), streams: { side: ["value"] } }, numbers(1));
  expect(rig.received).toEqual([[0], [[]]]);
});

test("a message that cannot be read replaces the child, and is shown", async () => {
  const rig = new Rig();
  const body = `write('{"command": "ack", "id": \\nend\\n') if first_life() else echo(each)`;
  expect((await rig.bolt(rig.plain(perTuple(body)), numbers(1), { replay: true })).clean).toBe(true);
  expect(rig.at("error")).toEqual([expect.stringMatching(/cannot be read \(expected a value.*"id":/)]);
});
