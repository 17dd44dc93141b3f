import { describe } from "vitest";
import { python } from "../support/child-rig.ts";
import { childStateContract, keyedStateContract, obeyingChild } from "./keyed-contract.ts";
import { obeyingBolt } from "./obey.ts";

describe("TypeScript", () => keyedStateContract(obeyingBolt));
describe("Python", () => childStateContract(obeyingChild(python, "obey.py"), "kept"));
describe("JavaScript", () => childStateContract(obeyingChild("node", "obey.cjs"), "kept"));
