import { test } from "vitest";
import { countsTwice } from "../../state/counts-twice.ts";
import { childStateContract, obeyingChild } from "../../state/keyed-contract.ts";

childStateContract(obeyingChild("ruby", "obey.rb"), "refused");

test("the Ruby counter of the docs", () => countsTwice("ruby", "count.rb", "command: ruby count.rb"));
