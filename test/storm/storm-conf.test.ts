import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DAEMON_KEYS } from "../../src/storm/daemon-keys.ts";
import { readStormConf } from "../../src/storm/storm-conf.ts";
import { isSettingKey } from "../../src/topology/settings.ts";
import { blocks } from "../docs/blocks.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

async function warningsOf(text) {
  const { warnings } = await readStormConf(join(scratchFolder({ "storm.yaml": text }), "storm.yaml"));
  return warnings.map(({ message, location }) => `${location.line}: ${message}`);
}

test.each([
  ["storm.zookeper.servers: [a]", "storm.zookeeper.servers"],
  ["Nimbus.Seeds: [a]", "nimbus.seeds"],
  ["ui_port: 9000", "ui.port"],
  ["shamal.tls.cert: a.pem", "shamal.tls.cert.file"],
  ["storm:\n  zookeeper:\n    servers: [a]", "storm.zookeeper.servers"],
])("%j would leave a default in force, and draws a warning", async (text, meant) => {
  expect(await warningsOf(`storm.local.dir: /x\n${text}`)).toEqual([expect.stringMatching(`^2: .*"${meant}"\\?$`)]);
});

test("Storm's other keys and the user's own draw none", async () => {
  const keys = ["ui.host", "nimbus.thrift.tls.port", "supervisor.thrift.port", "logviewer.https.port", "app.port"];
  expect(await warningsOf([...keys, ...DAEMON_KEYS].map((key) => `${key}: 1`).join("\n"))).toEqual([]);
});

test.each([...blocks("operations", "yaml"), ...blocks("rest", "yaml")])(
  "the manual's example %# draws none",
  async (text) => {
    expect(await warningsOf(text)).toEqual([]);
  },
);

test("each key in the manual's table for daemons is known", () => {
  const page = readFileSync(new URL("../../docs/operations.md", import.meta.url), "utf8");
  const keys = [...page.matchAll(/^\| `(\w+\.[\w.]+)`/gm)].map(([, key]) => key);
  expect(keys).toContain("shamal.bind");
  expect(keys.filter((key) => !DAEMON_KEYS.includes(key) && !isSettingKey(key))).toEqual([]);
});
