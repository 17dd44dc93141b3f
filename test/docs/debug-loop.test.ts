import { expect, test } from "vitest";
import { shamal, start, startShamal } from "../cli/shamal.ts";
import { blocks } from "./blocks.ts";
import { project } from "./project.ts";

const [split] = blocks("python-adapter", "python");

test("feed prints what its page shows", async () => {
  const [, input, args, shown] = /^\$ echo "(.*?)" \| shamal (.*?)\n(.*)/s.exec(blocks("debugging", "console")[0]);
  const feed = startShamal(args, { "split.py": split });
  feed.child.stdin.end(input);
  expect((await feed.ended).stdout).toBe(shown);
});

test("the testing page's test passes", async () => {
  const folder = project({
    "split.py": split,
    "topology.yaml": blocks("python-adapter", "yaml")[0],
    "topology.test.mjs": blocks("testing", "js")[0],
  });
  expect(await start(["node", "--test"], folder).ended).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/pass 1/),
  });
});

test("the Unix page's topology logs what it says", async () => {
  const files = { "t.yaml": blocks("unix-commands", "yaml")[0], "access.log": "GET /home 200\nGET /shop/cart 500\n" };
  const { status, stderr } = await shamal("run t.yaml", files);
  expect([status, stderr.match(/(?<=default, ).*/g)]).toEqual([0, ['["shop"]']]);
});
