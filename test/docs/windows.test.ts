import { expect, test } from "vitest";
import { shamal } from "../cli/shamal.ts";
import { blocks } from "./blocks.ts";

const [counts, withFunction, join] = blocks("windows", "yaml");
const [hits, printed] = blocks("windows", "json");

async function outputOf(name, files) {
  const { status, stdout, stderr } = await shamal(`run ${name}`, { "hits.jsonl": hits, ...files });
  expect(status, stderr).toBe(0);
  return stdout;
}

const valuesOf = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => Object.values(JSON.parse(line)));

test("the windows page's first topology prints what it shows", async () => {
  expect(await outputOf("topology.yaml", { "topology.yaml": counts })).toBe(printed);
});

test("its Python function runs", async () => {
  const topology = counts.replace(/bolts:\n {2}- id: count\n( {4}.*\n)+/, withFunction);
  const output = await outputOf("t.yaml", { "t.yaml": topology, "median.py": blocks("windows", "python")[0] });
  expect(valuesOf(output).map(([, , median]) => median)).toEqual([21.5, 7]);
});

test("its TypeScript function runs", async () => {
  expect(valuesOf(await outputOf("t.ts", { "t.ts": blocks("windows", "ts")[0] }))).toEqual([
    ["/", 19],
    ["/", 0],
  ]);
});

test("its join runs", async () => {
  const output = await outputOf("t.yaml", {
    "t.yaml": join,
    "orders.csv": "order,at,item\n1,2025-03-09 14:58,rope\n2,2025-03-09 15:00,sail\n",
    "payments.csv": "ref,paid,sum\n1,2025-03-09 15:03,40\n3,2025-03-09 15:04,9\n",
  });
  expect(valuesOf(output).sort()).toEqual([
    ["1", "rope", "40"],
    ["2", "sail", null],
  ]);
});
