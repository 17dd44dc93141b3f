import { join } from "node:path";
import { expect, test } from "vitest";
import { shamal } from "../cli/shamal.ts";
import { blocks } from "../docs/blocks.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { countsTwice } from "./counts-twice.ts";

test("the JavaScript counter of the docs", () => countsTwice("js", "count.cjs", "command: node count.cjs"));
test("the TypeScript counter of the docs", () => countsTwice("ts", "count.ts", "module: ./count.ts, export: count"));

test("the dump in the docs is restored", async () => {
  const folder = scratchFolder({ "counts.jsonl": blocks("state", "json")[0] });
  const { stdout } = await shamal("state restore counts.jsonl --as word-count-2", folder);
  expect(stdout).toBe(`Restored 1 key of word-count-2 to ${join(".shamal/state/word-count-2")}\n`);
});

test("under feed, the state starts empty", async () => {
  const folder = scratchFolder({ "count.py": blocks("keyed-state", "python")[0], "words.txt": "a\na\n" });
  const { status, stdout } = await shamal("feed -i words.txt --fields word -- python3 count.py", folder);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/"a",\s?2/)]);
});
