import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { shamal, startShamal } from "../../cli/shamal.ts";
import { eventually } from "../../connectors/support.ts";
import { blocks } from "../../docs/blocks.ts";
import { startMemcached, startRedis } from "./servers.ts";

test("the Redis page's topology runs, and counts on in another folder", async () => {
  const { url, port, client } = await startRedis();
  const files = { "t.yaml": blocks("redis", "yaml")[0], "count.py": blocks("keyed-state", "python")[0] };
  for (const count of ["1", "2"]) {
    const run = startShamal(`run t.yaml -c redis=${url}`, files);
    execFileSync("bash", ["-ec", blocks("redis", "sh")[0].replaceAll("redis-cli", `redis-cli -p ${port}`)]);
    await eventually(async () => expect(await client.get("visits:Oman"), run.output.stderr).toBe(count));
    run.child.kill("SIGINT");
    expect(await run.ended).toMatchObject({ status: 0 });
  }
});

test("the memcached page's topology runs", async () => {
  const { servers, ask } = await startMemcached();
  const files = {
    "t.yaml": blocks("memcached", "yaml")[0].replace("127.0.0.1:11211", servers),
    "prices.csv": "item,price\ngreen tea,3\n",
  };
  expect(await shamal("run t.yaml", files)).toMatchObject({ status: 0 });
  expect(await ask("get price:green%20tea")).toBe("VALUE price:green%20tea 0 1\r\n3\r\nEND\r\n");
});
