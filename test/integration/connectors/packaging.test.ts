import { cpSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, test } from "vitest";
import { PEERS } from "../../../src/connectors/shared/peer.ts";
import { shamal, start } from "../../cli/shamal.ts";
import { asOnStorm, feedLauncher, packaged } from "../../deploy/jar-support.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { projectDir } from "../support/tools.ts";
import { startMemcached, startRedis } from "./servers.ts";

const FILES = {
  "t.yaml": `
spouts: [{ id: in, command: echo wind, lines: text, outputs: [line] }]
bolts:
  - { id: r, builtin: redis-store, options: { url: "\${url}", key: "{line}" } }
  - { id: m, builtin: memcached-store, options: { servers: "\${servers}", key: "{line}" } }
streams: [{ from: in, to: r }, { from: in, to: m }]`,
};

test("a jar carries built-ins with their options, and for Storm their client libraries", async () => {
  const [{ url, client }, { servers, ask }] = [await startRedis(), await startMemcached()];
  const { jar, elsewhere } = await packaged(FILES, "t.yaml", "-c", `url=${url}`, "-c", `servers=${servers}`);
  expect(await shamal("run app.jar", elsewhere)).toMatchObject({ status: 0 });
  const resources = asOnStorm(jar);
  for (const launcher of ["2-r", "3-m"]) {
    const { status, stderr } = await feedLauncher(resources, launcher, "sand\n");
    expect(status, stderr).toBe(0);
  }
  expect(await client.mget("wind", "sand")).toEqual(['{"line":"wind"}', '{"line":"sand"}']);
  expect((await ask("get wind sand")).match(/VALUE/g)).toHaveLength(2);
});

test("[ci] without the client libraries, a topology validates and packages, and a run says what to install", async () => {
  const home = scratchFolder();
  for (const part of ["dist", "adapters", "package.json"])
    cpSync(join(projectDir, part), join(home, part), { recursive: true });
  mkdirSync(join(home, "node_modules"));
  for (const name of readdirSync(join(projectDir, "node_modules"))) {
    const isPeer = Object.keys(PEERS).some((peer) => peer.split("/")[0] === name);
    if (!isPeer) symlinkSync(join(projectDir, "node_modules", name), join(home, "node_modules", name));
  }
  const config = ["-c", "url=redis://127.0.0.1:1", "-c", "servers=127.0.0.1:1"];
  const bare = (command) =>
    start([process.execPath, join(home, "dist/cli/main.js"), command, "t.yaml", ...config], FILES).ended;
  const [validated, packed, ran] = await Promise.all(["validate", "package", "run"].map(bare));
  expect([validated.status, packed.status, ran.status], packed.stderr).toEqual([0, 0, 1]);
  expect(ran.stderr).toMatch(
    /it needs the package (ioredis|memcache-client). Install it beside shamal: npm install "\1@/,
  );
  expect(ran.stderr).not.toMatch(/^\s+at /m);
});
