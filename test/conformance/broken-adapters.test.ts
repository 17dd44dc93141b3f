import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch-folder.ts";
import { brokenRules, check, idsOf, suite, textOf } from "./support.ts";

const SOUND = textOf("test/conformance/sound-adapter.py");
const COMMAND = ["python3", "-S", "component.py"];

const folderWith = (adapter) =>
  scratchFolder({ "storm.py": adapter, "component.py": textOf("conformance/components/component.py") });

/** The mistake, the text that it replaces, the text that makes it, the rule that it breaks, and what is said. */
const SILENT_MISTAKES = [
  ["does not flush", "out.flush()", "pass", "handshake/bolt", /once its input was closed.*No flush/],
  [
    "ignores heartbeats",
    "    sync()\n        elif",
    "    pass\n        elif",
    "bolt/heartbeat",
    /heartbeat is ignored/,
  ],
  ["omits the line end", '"\\nend\\n"', '"\\n"', "handshake/bolt", /no line "end" after it: {"pid"/],
  [
    "makes no pid file",
    'open(os.path.join(hello["pidDir"]',
    'open(os.path.join("."',
    "handshake/pid-file",
    /not create/,
  ],
  ["waits after a direct emit", "if task is None else [task]", "", "bolt/direct", /waits for task ids after a direct/],
  ["outlives its input", "sys.exit()", '__import__("time").sleep(99)', "bolt/end-of-input", /did not exit/],
  ["holds a batch while it waits", "    flush()\n    frame", "    frame", "batched/bolt/emit-and-ack", /did not send/],
  // The sound one has none either, as the rule is optional.
  ["has no timer for its batch", "def flush():", "def flush():", "batched/hold-limit", /needs a timer/],
];

const MISTAKES = [
  ["sends its pid as text", '"pid": os.getpid()', '"pid": str(os.getpid())', "handshake/bolt", /must be an integer/],
  ["sends the offer back", ' if name == "batch"', "", "handshake/unknown-keys", /"teleport", which does not exist/],
  ["greets before its pid", "state.on_shamal = ", "log('hi'); state.on_shamal = ", "handshake/bolt", /before its pid/],
  [
    "prints a banner",
    "out, sys.stdout =",
    "print('hi', flush=True)\nout, sys.stdout =",
    "handshake/bolt",
    /prints to stdout/,
  ],
  ["drops anchors", '"anchors": anchors', '"anchors": None', "bolt/emit-and-ack", /"anchors" is \[\], not \["1"\]/],
  ["acks with a number", '"ack", "id": tup.id', '"ack", "id": int(tup.id)', "bolt/emit-and-ack", /not a string/],
  [
    "acks twice",
    "def ack(tup):",
    'def ack(tup):\n    send({"command": "ack", "id": tup.id})',
    "bolt/emit-and-ack",
    /already acked/,
  ],
  ["sends task 0", '"task": task}', '"task": task or 0}', "bolt/emit-and-ack", /zero value/],
  ["misspells fail", '"command": "fail"', '"command": "nack"', "bolt/fail", /"nack", which is no command of a bolt/],
  [
    "acks a heartbeat",
    "    sync()\n        elif",
    "    ack(SimpleNamespace(**message))\n        elif",
    "bolt/heartbeat",
    /which is a heartbeat's/,
  ],
  [
    "rounds tuple ids",
    'id=message["id"]',
    'id=str(int(float(message["id"])))',
    "bolt/storm-ids",
    /never sent.*rounds them/,
  ],
  ["keeps the last line of a frame", "frame += line", "frame = line", "framing/several-lines", /exited with code 1/],
  [
    "takes any frame for the reply",
    "return reply() if",
    "return read() if",
    "task-ids/tuples-come-first",
    /out of order/,
  ],
  [
    "reads an older reply",
    '"from": number',
    '"from": 0',
    "batched/task-ids/reply",
    /is \["c",\[4,7\]\], not \["c",\[\]\]/,
  ],
  [
    "rounds integers",
    "json.loads(frame)",
    "json.loads(frame, parse_int=lambda text: int(float(text)))",
    "values/64-bit-integers",
    /integer is rounded/,
  ],
  ["reads Latin-1", "json.loads(frame)", 'json.loads(frame.decode("latin1"))', "values/utf-8", /another encoding/],
  ["syncs twice", "return sync()", "return sync(), sync()", "spout/activation", /sent "sync" while/],
  ["drops the id 0", '"id": id,', '"id": id or None,', "spout/id-types", /"id" is null, not 0/],
  ["finishes on Storm", "if state.on_shamal:", "if True:", "control/no-finish-on-storm", /to a host like Storm/],
  [
    "writes null for what it cannot write",
    "json.dumps(message)",
    "json.dumps(message, default=lambda _: None)",
    "faults/unwritable-value",
    /data is lost/,
  ],
  ["encodes emits late", "list(values)", "values", "batched/bolt/emit-order", /"tuple" is \[3\], not \[1\]/],
  [
    "counts emits from 1",
    "state.emits - 1)",
    "state.emits + 1)",
    "batched/task-ids/reply",
    /from emit 2 on, having made 1/,
  ],
  [
    "counts ids from 1",
    'message["tuples"], message["id"]',
    'message["tuples"], state.done + 1',
    "batched/tuples",
    /miscounts/,
  ],
  ["is done too soon", "state.done = id", "state.done = id + 1", "batched/bolt/emit-and-ack", /done with 2/],
  ["ignores credit", 'state.emits + message["credit"]', "state.emits + 99", "batched/credit", /ignores the credit/],
];

function withNeeds(id) {
  return [id, ...suite.scenarios.find((scenario) => scenario.id === id).needs.flatMap(withNeeds)];
}

/** The rule fails with these words, and every rule that leads up to it passes. */
async function expectCaught([mistake, sound, broken, rule, words], timeoutMs = undefined) {
  expect(SOUND.split(sound), mistake).toHaveLength(2);
  const cwd = folderWith(SOUND.replace(sound, broken));
  const results = await check(COMMAND, { cwd, only: withNeeds(rule), timeoutMs });
  const failures = results.filter(({ outcome }) => outcome !== "passed");
  expect(
    failures.map(({ scenario, problem, cause }) => [scenario.id, `${problem}. ${cause}`]),
    mistake,
  ).toEqual([[rule, expect.stringMatching(words)]]);
}

test("the adapter that the broken ones are made from passes every required rule, and skips those of state", async () => {
  const required = suite.scenarios.filter(({ optional }) => !optional).map(({ id }) => id);
  const results = await check(COMMAND, { cwd: folderWith(SOUND), only: required });
  expect(brokenRules(results)).toEqual([]);
  expect(idsOf(results, "passed")).toEqual(required.filter((id) => !id.startsWith("state/")));
});

test.for(MISTAKES)("an adapter that %s is caught", (mistake) => expectCaught(mistake));

// Together, since each costs a timeout.
test("adapters that fall silent are caught", async () => {
  await Promise.all(SILENT_MISTAKES.map((mistake) => expectCaught(mistake, 5000)));
});
