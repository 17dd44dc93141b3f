import { expect, test } from "vitest";
import { shamal } from "./shamal.ts";

const GOOD_SPOUT = 'iterableSpout({ outputs: ["n"], source: () => [[1]] })';
const GOOD_BOLT = "basicBolt({ create: () => ({ execute() {} }) })";

test.each([
  [
    GOOD_SPOUT,
    "basicBolt({ create: () => {} })",
    "its create returned undefined. It must return an object with the method execute",
  ],
  [GOOD_SPOUT, "basicBolt({ create: () => ({ process() {} }) })", "its create returned an object with [process]"],
  [GOOD_SPOUT, "basicBolt({ create: async () => ({ execute() {} }) })", "Await in prepare instead"],
  [
    GOOD_SPOUT,
    "basicBolt({ concurency: 2, create: () => ({ execute() {} }) })",
    'unknown option "concurency". Did you mean "concurrency"?',
  ],
  [GOOD_SPOUT, "basicBolt({ create() { null.x; } })", "t.ts:3:"],
  ['iterableSpout({ outputs: ["n"], source: [[1]] })', GOOD_BOLT, "It must be a function that returns an iterable"],
  ['iterableSpout({ outputs: ["n"], source: () => {} })', GOOD_BOLT, "its source returned undefined"],
])("%s into %s is explained", async (source, target, message) => {
  const text = `import { basicBolt, iterableSpout, topology } from "shamal";\nexport default topology("t").spout("s", ${source})\n.bolt("b", { from: "s" }, ${target});`;
  const { status, stderr } = await shamal("run t.ts", { "t.ts": text });
  expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
  expect(stderr).not.toMatch(/node_modules|dist\//);
});
