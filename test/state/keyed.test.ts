import { describe, expect, test } from "vitest";
import { python, Rig } from "../support/child-rig.ts";
import { ask, childStateContract, keyedStateContract, obeyingChild } from "./keyed-contract.ts";
import { obeyingBolt } from "./obey.ts";

describe("TypeScript", () => keyedStateContract(obeyingBolt));
describe("Python", () => childStateContract(obeyingChild(python, "obey.py"), "kept"));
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
