import { describe, expect, test } from "vitest";
import { python, Rig } from "../support/child-rig.ts";
import { ask, childStateContract, inTurn, keyedStateContract, obeyingChild } from "./keyed-contract.ts";
import { obeyingBolt } from "./obey.ts";

describe("TypeScript", () => keyedStateContract(obeyingBolt));
describe("Python", () => {
  const child = obeyingChild(python, "obey.py");
  childStateContract(child, "kept");

  test("a tuple inside a value is a list before a restart too", async () => {
    const rig = new Rig();
    const orders = ["set tuples", "show", "append tuple", "show"].map((action) => [action, "k"]);
    const answers = await ask(rig, child, inTurn(rig, orders));
    expect([answers[1], answers[3]]).toEqual(["{'pairs': [[1, [2]]]}", "{'pairs': [[1, [2]], [3]]}"]);
  });
});
describe("JavaScript", () => {
  const child = obeyingChild("node", "obey.cjs");
  childStateContract(child, "kept");

  test("what a call does to a list after setting it is kept, as in a Map", async () => {
    const rig = new Rig();
    expect(await ask(rig, child, [["set, then append", "k", "a", "b"]])).toEqual([[1, 2, 3]]);
    expect(await ask(rig, child, [["get", "k"]])).toEqual([["a", "b", "last"]]);
    await ask(rig, child, [["append both ways", "k"]]);
    expect(rig.summary.error.message).toContain('the key "k" of storm.state was changed both');
  });

  test("a property is refused, since it would not be kept", async () => {
    expect(await ask(new Rig(), child, [["assign", "k"]])).toEqual([expect.stringContaining("Use set('k', value)")]);
  });
});
