// The manual's shell blocks for a cluster that has a secret, and for its logviewer.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { blocks } from "./blocks.ts";
import { commands, terminal } from "./terminal.ts";

test("the printed tokens are accepted, and the logviewer serves its page", { timeout: 120_000 }, async () => {
  // A name that the servers do not know makes them ask for the token, as they do of another machine.
  const files = { secret: "sixteen characters or more", ".curlrc": 'header = "Host: elsewhere"\nfail\n' };
  const { cwd, begin, type, leave } = await terminal(files, ["examples/drpc"]);
  const file = join(cwd, ".storm/storm.yaml");
  const config = { ...JSON.parse(readFileSync(file, "utf8")), "shamal.secret.file": join(cwd, "secret") };
  writeFileSync(file, JSON.stringify(config));
  await leave(commands("operations")[0], "this Nimbus leads");
  await Promise.all([
    type("shamal submit examples/drpc/topology.yaml"),
    leave("shamal ui", `:${config["ui.port"]}`),
    leave(commands("logs", 1)[0], `:${config["logviewer.port"]}`),
  ]);

  expect((await begin("curl localhost:8080/metrics").ended).stderr).toContain("401");
  expect(await type(blocks("rest", "sh")[1])).toContain("# TYPE shamal_");
  expect(await type(blocks("drpc", "sh")[1])).toContain("HELLO!");
  expect(await type(`curl 127.0.0.1:${config["logviewer.port"]}/`)).toContain("<title>");
});
