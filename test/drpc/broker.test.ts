import fc from "fast-check";
import { expect, test } from "vitest";
import { Broker, COMEBACK_MS } from "../../src/drpc/broker.ts";
import { Exchange } from "../../src/drpc/exchange.ts";
import { directRoute } from "../../src/drpc/messages.ts";
import { reception } from "../../src/drpc/reception.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";

const LIMITS = { "drpc.request.timeout.secs": 60, "drpc.queue.size": 3, "drpc.max_buffer_size": 10 };

function rig(limits = {}, standing = []) {
  const clock = new FakeClock();
  const broker = new Broker(clock, { ...LIMITS, ...limits }, standing);
  const advance = (ms) => {
    for (const limit = clock.now() + ms; clock.stepTowards(limit); );
  };
  const worker = async (window, name = "f") => {
    const exchange = new Exchange([directRoute(reception(broker))], clock, () => {});
    const taken = [];
    const offer = await exchange.offer(name, (request) => taken.push(request));
    offer.setWindow(window);
    return { exchange, offer, taken, args: () => taken.map(({ args }) => args) };
  };
  const call = (args, name = "f") => broker.execute(name, args).catch(({ type, message }) => `${type}: ${message}`);
  return { broker, advance, worker, call };
}

test("a request is pushed as it arrives, and its first answer counts", async () => {
  const { worker, call } = rig();
  const { exchange, taken, args } = await worker(1);
  const result = call("a");
  expect(args()).toEqual(["a"]);
  exchange.answer(taken[0].returnInfo, "first");
  exchange.answer(taken[0].returnInfo, "second");
  exchange.fail(taken[0].returnInfo, "late");
  expect(await result).toBe("first");
});

test("an unknown function, a full queue and long arguments are refused with no time passing", async () => {
  const { worker, call } = rig();
  expect(await call("", "count")).toMatch(/^UNKNOWN_FUNCTION: .*No topology offers any/);
  const { offer, taken, args } = await worker(1, "count");
  expect(await call("", "cuont")).toBe('UNKNOWN_FUNCTION: there is no function "cuont". Did you mean "count"?');
  expect(await call("éééééé", "count")).toMatch(/^TOO_LARGE: .* 10 bytes/);
  for (const each of "abcd") void call(each, "count");
  expect(await call("e", "count")).toMatch(/^QUEUE_FULL: "count" has 3 requests waiting.*drpc.queue.size/);
  offer.release(taken[0].returnInfo);
  void call("f", "count");
  offer.setWindow(9);
  expect(args().join("")).toBe("abcdf");
});

test("a timeout says how far the request got, and one that waited is never delivered", async () => {
  const { worker, call, advance } = rig();
  const { offer, taken, args } = await worker(1);
  const results = Promise.all([..."abc"].map((each) => call(each)));
  offer.release(taken[0].returnInfo);
  advance(60_000);
  expect(await results).toEqual(
    ["no answer reached", "still working", "No spout took"].map((text) =>
      expect.stringMatching(`^SERVER_TIMEOUT: "f" gave no answer in 60 seconds.*${text}`),
    ),
  );
  offer.setWindow(9);
  expect(args()).toEqual(["a", "b"]);
});

test("a lost worker fails what it held, and what waited goes to its successor", async () => {
  const { worker, call, advance } = rig();
  const first = await worker(1);
  const [held, waiting] = [call("a"), call("b")];
  first.exchange.close();
  expect(await held).toMatch("the worker that had it was lost");
  advance(COMEBACK_MS - 1);
  const second = await worker(1);
  advance(2);
  second.exchange.answer(second.taken[0].returnInfo, "B");
  expect([await waiting, second.args()]).toEqual(["B", ["b"]]);
  second.exchange.close();
  const orphan = call("c");
  advance(COMEBACK_MS);
  expect([await orphan, await call("d")]).toEqual([
    expect.stringContaining("no topology offers that function any more"),
    expect.stringContaining("UNKNOWN_FUNCTION"),
  ]);
});

test("a function ends with its last spout, unless it is standing", async () => {
  const { worker, call, broker } = rig({}, ["standing"]);
  for (const name of ["f", "standing"]) (await worker(1, name)).offer.withdraw();
  expect(await call("a")).toMatch("UNKNOWN_FUNCTION");
  const waiting = call("a", "standing");
  broker.close();
  expect(await waiting).toMatch("SERVER_SHUTDOWN");
});

test("a caller that has gone frees its place in the queue", async () => {
  const { worker, broker } = rig({}, ["f"]);
  let leave: () => void;
  const result = broker.execute("f", "a", (given) => (leave = given));
  leave();
  await expect(result).rejects.toThrow("its caller has gone");
  expect((await worker(1)).args()).toEqual([]);
});

test.each(['{"id":"1","host":"other","port":0}', "null", "text", undefined])("%s is no return-info", async (text) => {
  const { exchange } = await rig().worker(1);
  expect(() => exchange.answer(text, "")).toThrow("names no DRPC request");
});

test("a worker of another version is told so", () => {
  const heard = [];
  directRoute(reception(rig().broker))
    .dial({ hear: (message) => heard.push(message), broke() {} })
    .send(["offer", 1, "f", 2]);
  expect(heard).toEqual([["refusal", expect.stringContaining("version 1 of the protocol, and this worker 2")]]);
});

test("in any order of answers, each caller gets its own, and no task holds more than its window", async () => {
  const windows = fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(windows, fc.array(fc.nat(), { maxLength: 40 }), async (sizes, picks) => {
    const { worker, call } = rig({ "drpc.queue.size": 40 });
    const workers = await Promise.all(sizes.map((size) => worker(size)));
    const results = picks.map((_, index) => call(String(index)));
    for (const pick of picks) {
      expect(workers.every(({ taken }, index) => taken.length <= sizes[index])).toBe(true);
      const busy = workers.filter(({ taken }) => taken.length > 0);
      const { taken, offer } = busy[pick % busy.length];
      const [{ args, returnInfo }] = taken.splice(pick % taken.length, 1);
      workers[pick % workers.length].exchange.answer(returnInfo, `re ${args}`);
      offer.release(returnInfo);
    }
    expect(await Promise.all(results)).toEqual(picks.map((_, index) => `re ${index}`));
  });
  await fc.assert(property, { seed: 9, numRuns: 50 });
});
