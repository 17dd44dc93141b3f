import { expect, test } from "vitest";
import { iterableSpout, shellBolt, topology } from "../../src/index.ts";
import { shamal } from "../cli/shamal.ts";
import { Rig } from "../support/child-rig.ts";

async function errorOf(makeChild, parallelism = 1) {
  const rig = new Rig();
  const words = iterableSpout({ outputs: ["word"], source: () => [..."abcdefgh"].map((word) => [word]) });
  const child = shellBolt({ ...makeChild(rig), state: true, config: { "shamal.state.store": "memory" } });
  const built = topology("t")
    .spout("words", words)
    .bolt("child", { from: "words", grouping: { fields: ["word"] } }, child, { parallelism });
  const summary = await rig.run(built);
  expect(summary.components.find(({ id }) => id === "words").acked).toBeLessThan(8);
  return summary.error.message;
}

const python =
  (body, before = "") =>
  (rig) =>
    rig.storm(`${before}\n@storm.bolt\ndef f(word):\n    ${body}\nf.run()`);

test("a key of another task stops the run", async () => {
  expect(await errorOf(python('storm.state["total"] = 1'), 2)).toMatch(/"total" belongs to another.*field "word"/);
});

test("so does state that is used before it has been loaded", async () => {
  expect(await errorOf(python("pass", 'storm.state.setdefault("n", 0)'))).toContain("used before run()");
});

test("so does a change in place that could not be stored", async () => {
  const message = await errorOf(python("storm.state.setdefault(word, {})[200] = 1"));
  expect(message).toMatch(/cannot keep storm.state\['.'\]: it holds a dict with the key 200/);
});

test("so does an assignment to storm.state", async () => {
  expect(await errorOf(python("storm.state = {word: 1}"))).toContain("storm.state was assigned to");
});

test.each([
  ["state: true, parallelism: 2", "t.yaml:4:", "sends one key to several tasks"],
  ["state: { ttl: 30 }", "t.yaml:3:", "a duration with a unit"],
  ["state: { tll: 30s }", "t.yaml:3:", 'Did you mean "ttl"?'],
  ["state: lmdb", "t.yaml:3:", 'a map with "store" or "ttl"'],
  ["state: { store: lmbd }", "t.yaml:3:", 'Did you mean "lmdb"?'],
])("%s is refused at its line", async (keys, place, message) => {
  const text = `name: t
spouts: [{ id: a, command: cat, lines: text, outputs: [word] }]
bolts: [{ id: b, command: cat, ${keys} }]
streams: [{ from: a, to: b, grouping: shuffle }]`;
  const { status, stderr } = await shamal("validate t.yaml", { "t.yaml": text });
  expect([status, stderr, stderr]).toEqual([1, expect.stringContaining(place), expect.stringContaining(message)]);
});
