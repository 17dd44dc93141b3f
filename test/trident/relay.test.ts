import { expect, test } from "vitest";
import { Relay } from "../../src/trident/operators/relay.ts";

/** Each chunk takes 0.6 ms, and the record shows each turn of the event loop. */
function relayed(count) {
  const seen = [];
  let nowMs = 0;
  const defer = (callback) => setImmediate(() => seen.push("turn") && callback());
  const relay = new Relay({ now: () => nowMs, defer }, ([[n]]) => {
    nowMs += 0.6;
    seen.push(n);
  });
  for (let n = 0; n < count; n++) relay.push([[n]]);
  return { relay, seen };
}

test("chunks go on in order, with a turn for I/O after each millisecond", async () => {
  const { relay, seen } = relayed(5);
  await relay.drained();
  expect(seen).toEqual(["turn", 0, 1, "turn", 2, 3, "turn", 4]);
});

test("an emitter that never waits cannot pile its whole batch up", async () => {
  const { relay, seen } = relayed(1000);
  expect(seen).toHaveLength(1000 - 64);
  await relay.drained();
  expect(seen.filter((each) => each !== "turn")).toEqual([...Array(1000).keys()]);
});
