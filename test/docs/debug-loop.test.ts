import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { shamal, start, startShamal } from "../cli/shamal.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { blocks } from "./blocks.ts";

const [split] = blocks("python-adapter", "python");

test("feed prints what its page shows", async () => {
  const [, input, args, shown] = /^\$ echo "(.*?)" \| shamal (.*?)\n(.*)/s.exec(blocks("debugging", "console")[0]);
  const feed = startShamal(args, { "split.py": split });
  feed.child.stdin.end(input);
  expect((await feed.ended).stdout).toBe(shown);
});

test("the testing page's test passes", async () => {
  const folder = scratchFolder({
    "split.py": split,
    "topology.yaml": blocks("python-adapter", "yaml")[0],
    "t.mjs": blocks("testing", "js")[0],
  });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(fileURLToPath(new URL("../..", import.meta.url)), join(folder, "node_modules/shamal"));
  expect(await start(["node", "t.mjs"], folder).ended).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/pass 1/),
  });
});

test("the Unix page's topology logs what it says", async () => {
  const files = { "t.yaml": blocks("unix-commands", "yaml")[0], "access.log": "GET /home 200\nGET /shop/cart 500\n" };
  const { status, stderr } = await shamal("run t.yaml", files);
  expect([status, stderr.match(/(?<=default, ).*/g)]).toEqual([0, ['["shop"]']]);
});
