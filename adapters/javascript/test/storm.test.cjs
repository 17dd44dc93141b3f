const assert = require("node:assert/strict");
const { closeSync, mkdtempSync, openSync, readFileSync, rmSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { test } = require("node:test");
const { inherits } = require("node:util");
const { Worker } = require("node:worker_threads");
const storm = require("../storm");
const { decode } = require("../storm/decode.js");
const { encode } = require("../storm/encode.js");
const { Outbox } = require("../storm/outbox.js");

for (const text of [
  "[1.0,1.50,1e3,1E+21,-0,-0.0,0.10000000000000000000001,1e999]",
  "[9007199254740993,-18446744073709551616,9007199254740991]",
  "[NaN,Infinity,-Infinity,true,false,null]",
  '{"b":[],"2":{},"1":{"__proto__":{"x":1.0}}}',
  '["\\ud800","\\"\\\\",",1.0","\\u0000😀"]',
]) {
  test(`${text} leaves as it came`, () => assert.equal(encode(decode(text)), text));
}

test("values are JavaScript's own", () => {
  assert.deepEqual(decode('[ 1.0 , 9007199254740993, NaN, {"a" : -0.0} ]'), [
    1,
    9007199254740993n,
    Number.NaN,
    { a: -0 },
  ]);
  assert.equal(Object.getPrototypeOf(decode('{"__proto__":{"x":1.0}}')), Object.prototype);
});

test("a change outlives the remembered spelling", () => {
  const values = decode('[1.0,2.0,{"2":0,"1":0,"x":0}]');
  values[0] = 5;
  delete values[2].x;
  values[2].y = 1;
  assert.equal(encode(values), '[5,2.0,{"2":0,"1":0,"y":1}]');
});

test("a large number stays a float", () => assert.equal(encode(2 ** 60), "1.152921504606847e+18"));

test("what JSON.stringify writes sensibly is written the same", () => {
  const value = [undefined, new Date(0), Buffer.from("a"), { a: undefined, b() {}, c: Object("s") }, new Array(2)];
  assert.equal(encode(value), JSON.stringify(value));
});

test("what it would empty is refused", () => {
  for (const value of [new Map(), new Set(), Promise.resolve(), Symbol(), () => {}]) {
    assert.throws(() => encode([value]), { name: "TypeError", message: /^cannot write a \w+ as JSON/ });
  }
});

test("broken JSON is refused", () => {
  for (const text of ["[1.0", "[1.0,]", '[1.0,"a', '{"1":1.0 "b"}', '{"1":1,2:3}'])
    assert.throws(() => decode(text), SyntaxError);
});

test("a component can be extended in the old ways", () => {
  function Mine() {
    storm.Spout.call(this);
  }
  inherits(Mine, storm.Spout);
  let calls = 0;
  for (const spout of [new Mine(), { ...storm.Spout.prototype }]) {
    spout.activate(() => calls++);
    spout.ack(1, () => calls++);
  }
  assert.equal(calls, 4);
});

test("a tuple knows its kind", () => {
  const tick = new storm.Tuple("1", "__system", "__tick", -1, [5]);
  assert.deepEqual([tick.isTickTuple(), tick.isHeartbeatTuple(), tick.values], [true, false, [5]]);
});

test("a wrong call says what is right", () => {
  const bolt = new storm.BasicBolt();
  assert.throws(() => bolt.emit({ tuple: [], task: 3 }), /call emitDirect/);
  assert.throws(() => bolt.emitDirect({ tuple: [] }), /needs a task/);
  assert.throws(() => bolt.emit({ tuple: "word" }), /must be an array, not 'word'/);
  assert.throws(() => storm.bolt(() => {}, { concurrency: 0 }), /1 or more, not 0/);
});

test("two threads that send from one outbox lose, repeat and reorder nothing", async (t) => {
  const file = join(mkdtempSync(join(tmpdir(), "outbox-")), "frames");
  t.after(() => rmSync(join(file, ".."), { recursive: true }));
  const fd = openSync(file, "a");
  const outbox = new Outbox(fd);
  const thread = new Worker(require.resolve("../storm/outbox-thread.js"), {
    workerData: { fd, memory: outbox.memory },
  });
  const frames = () => readFileSync(file, "utf8").split("\nend\n").slice(0, -1);
  let count = 0;
  // Only this thread's frames have `done`.
  while (frames().filter((frame) => !frame.includes("done")).length < 10) {
    for (const end = count + 2000; count < end; count++) {
      if (outbox.fits(String(count).length)) outbox.add(String(count));
      else outbox.flush(0, String(count));
    }
  }
  outbox.flush(0);
  await thread.terminate();
  closeSync(fd);
  assert.deepEqual(
    frames().flatMap((frame) => JSON.parse(frame).items),
    Array.from({ length: count }, (_, index) => index),
  );
});
