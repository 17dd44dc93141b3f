import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shamal } from "../cli/shamal.ts";
import { blocks } from "../docs/blocks.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

test.each(["yaml", "ts"])("the connectors page's topology runs as %s", async (language) => {
  const file = `orders.${language}`;
  const folder = scratchFolder({
    [file]: blocks("connectors", language)[0],
    "orders.csv": "Item,Price\ntea,3\ntorn\n",
  });
  const result = await shamal(`run ${file} -c input=orders.csv`, folder);
  expect(result).toMatchObject({ status: 0, stdout: '{"item":"tea","price":"3"}\n' });
  expect(JSON.parse(readFileSync(join(folder, "rejects.jsonl"), "utf8"))).toMatchObject({
    record: "torn",
    position: { line: 3 },
  });
});

test("the files page's topology runs", async () => {
  const folder = scratchFolder({
    "t.yaml": blocks("files", "yaml")[0].replace("1h", "10000d"),
    "app.log": '{"level":"info","message":"a, b"}\n',
  });
  expect(await shamal("run t.yaml --exit-when-idle 1", folder)).toMatchObject({ status: 0 });
  expect(readFileSync(join(folder, "archive/app.csv"), "utf8")).toBe('level,message\ninfo,"a, b"\n');
});
