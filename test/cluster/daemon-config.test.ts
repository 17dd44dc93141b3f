import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { daemonConfig } from "../../src/cluster/daemon-config.ts";
import { nimbusConfig } from "../../src/cluster/nimbus/nimbus-config.ts";
import { supervisorConfig } from "../../src/cluster/supervisor/config.ts";
import { readStormConf } from "../../src/storm/storm-conf.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

const SECRET = "0123456789abcdef";

async function read(yaml, configOf = supervisorConfig) {
  const folder = scratchFolder({ secret: `\uFEFF${SECRET}\r\n`, short: "abc", "storm.yaml": "" });
  const file = join(scratchFolder({ "storm.yaml": yaml.replaceAll("$DIR", folder) }), "storm.yaml");
  return configOf(daemonConfig(await readStormConf(file)));
}

test("with no config, a daemon keeps to loopback and Storm's ports", async () => {
  expect(await read("")).toMatchObject({
    bind: "127.0.0.1",
    host: "127.0.0.1",
    slots: [6700, 6701, 6702, 6703],
    zookeeper: { servers: [{ host: "localhost", port: 2181 }], root: "/shamal", sessionTimeoutMs: 20_000 },
  });
});

test("another address needs a secret, or leave to be open", async () => {
  await expect(read("\nshamal.bind: 0.0.0.0")).rejects.toThrow(/storm.yaml:2:1: .*could run code/);
  expect(await read("shamal.bind: 0.0.0.0\nshamal.open: true")).toMatchObject({ host: hostname() });
  expect(await read("shamal.bind: 10.0.0.1\nshamal.secret.file: $DIR/secret")).toMatchObject({
    host: "10.0.0.1",
    access: { secret: SECRET },
  });
});

test.each([
  ["shamal.secret.file: $DIR/short", "has 3 characters"],
  ["shamal.secret.file: $DIR/none", "cannot be read (ENOENT)"],
  ["shamal.tls.cert.file: $DIR/secret", "TLS needs both"],
  ["shamal.open: sure", 'must be true or false, and is "sure"'],
  ["storm.local.hostname: 10.0.0.1", "listens on loopback alone"],
  ["supervisor.slots.ports: [6700, 6700]", "a list of different ports"],
  ["supervisor.slots.ports: [70000]", "a list of different ports"],
  ["supervisor.worker.timeout.secs: 0", "a whole number from 1"],
  ["storm.zookeeper.servers: []", "must name a server"],
  ["storm.zookeeper.servers: ['a,b']", "Write HOST or HOST:PORT"],
  ["storm.zookeeper.root: shamal/", "a path such as /shamal"],
  ["storm.zookeeper.auth.scheme: sasl", "must be digest"],
  ["storm.zookeeper.auth.payload: nocolon", "user:password"],
])("%s is refused", async (yaml, message) => {
  await expect(read(yaml)).rejects.toThrow(message);
});

test.each(["topology.workers: -1", "topology.message.timeout.secs: 30s", "topology.min.replication.count: two"])(
  "Nimbus refuses the default %s as it starts",
  async (yaml) => {
    await expect(read(`\n${yaml}`, nimbusConfig)).rejects.toThrow(/storm.yaml:2:1: .*must be .*, and is/);
  },
);

test("Nimbus takes the defaults of Storm's own file", async () => {
  const yaml = "topology.max.spout.pending: null\ntopology.max.replication.wait.time.sec: -1\nui.port: 8080";
  expect((await read(yaml, nimbusConfig)).defaults).toEqual({
    "topology.max.spout.pending": null,
    "topology.max.replication.wait.time.sec": -1,
  });
});
