// biome-ignore-all lint/suspicious/noTemplateCurlyInString: YAML has such placeholders.
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { testTopology } from "../../src/testing/index.ts";
import { formatProblem } from "../../src/topology/problem.ts";
import { loadTopology } from "../../src/worker/load.ts";
import { blocks } from "../docs/blocks.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

async function start(file: string, config = {}) {
  const running = await testTopology(file, { config });
  onTestFinished(async () => void (await running.stop()));
  return running;
}

test("the YAML of docs/trident.md counts words with a Python step", async () => {
  const folder = scratchFolder({
    "words.yaml": blocks("trident", "yaml")[0],
    "split.py": blocks("trident", "python")[0],
    "my book: é.txt": "the cat\nthe dog\n",
  });
  const running = await start(join(folder, "words.yaml"), { input: join(folder, "my book: é.txt") });
  await expect.poll(() => running.drpc("count", "the")).toBe('[["the",2]]');
});

test("the TypeScript of docs/trident.md answers as it says", async () => {
  const running = await start(join(scratchFolder({ "words.ts": blocks("trident", "ts")[0] }), "words.ts"));
  await expect.poll(() => running.drpc("total", "the cat")).toBe("[[3]]");
});

const SALES = `trident:
  - source: fixed-batch
    options: { fields: [shop, price], rows: [[a, 1], [b, 5], [a, 3], [a, 8]], batchSize: 3 }
    steps:
`;
const sales = (...lines: string[]) => SALES + lines.map((line) => `      ${line}\n`).join("");
const fileOf = (text: string) => join(scratchFolder({ "t.yaml": text }), "t.yaml");

test("aggregates, windows and a state's new values can be declared", async () => {
  const text = `${sales(
    "- groupBy: [shop]",
    "- window: { length: 2, aggregates: { price: sum(price) } }",
    "- partitionBy: shop",
    "- groupBy: shop",
    "- persistentAggregate: { name: shops, store: ${store}, aggregates: { windows: count, best: max( price ) } }",
    "- aggregate: { top: max(best) }",
    "- persistentAggregate: { name: record, aggregates: { top: max(top) } }",
  )}  - drpc: shop
    steps: [{ groupBy: args }, { stateQuery: { state: shops } }, { stateQuery: { state: record } }, { project: [windows, best, top] }]`;
  const running = await start(fileOf(text), { store: "memory" });
  await expect.poll(() => running.drpc("shop", "a")).toBe("[[2,8,8]]");
  expect(await running.drpc("shop", "b")).toBe("[[1,5,8]]");
});

test("a pair that is not exactly-once is warned of, at its step", async () => {
  const text = sales("- persistentAggregate: { name: n, kind: non-transactional, aggregates: { n: count } }");
  const { warnings } = await loadTopology(fileOf(text));
  expect(warnings.map(formatProblem)).toEqual([
    expect.stringMatching(/t.yaml:5:9: state "n" is not updated exactly once/),
  ]);
});

describe("a mistake is reported once, at its place", () => {
  test.each([
    [
      sales("- groupBy: shp", "- aggregate: { n: count }"),
      '5:9: groupBy() names the field "shp", but the stream has [shop, price].',
    ],
    [sales("- aggregate: { n: sum(cost) }"), '5:9: aggregate() names the field "cost"'],
    [
      sales("- aggregate: { n: mean(price) }"),
      '5:25: "steps.0.aggregate.n" of a Trident stream is "mean(price)". It must be count, sum(FIELD)',
    ],
    [sales("- groupby: shop"), '5:9: "steps.0.groupby" of a Trident stream is unknown. Did you mean "groupBy"?'],
    [sales("- groupBy: shop"), '5:9: "groupBy" must be followed by one of aggregate,'],
    [sales("- groupBy: shop", "  aggregate: { n: count }"), '5:9: this step has both "groupBy" and "aggregate".'],
    [sales("- repartition: shuffle", "  parallelism: 2"), 'Move "parallelism" to the next step.'],
    [sales("- stateQuery: { state: none }"), '5:9: no step above keeps the state "none".'],
    [sales("- filter: { command: cat | wc }"), '5:9: the command "cat | wc" holds "|"'],
    [sales("- each: { command: cat }"), '"steps.0.each.outputs" of a Trident stream is missing.'],
    [sales("- project: ${fields}"), "5:18: ${fields} has no value."],
    [sales("- persistentAggregate: { name: n, store: lmbd, aggregates: { n: count } }"), '"lmbd", which is no store.'],
    [SALES.replace("batchSize: 3", "batchSize: 0"), '3:90: option "batchSize" of source "fixed-batch" is 0.'],
    ["trident: [{ source: files }]", '1:11: "files" is no source. Did you mean "file"?'],
    ["trident: [{ source: file }]", 'option "path" of source "file" is missing.'],
    ["trident: [{ steps: [] }]", 'starts from a "source" or from "drpc".'],
    [`${SALES}spouts: [{ id: a, command: cat }]`, 'a topology has "trident", or "spouts" and "bolts", and not both.'],
  ])("%#", async (text, message) => {
    const { problems = [] } = await loadTopology(fileOf(text)).catch((error) => error);
    expect(problems.map(formatProblem)).toEqual([expect.stringContaining(message)]);
  });
});
