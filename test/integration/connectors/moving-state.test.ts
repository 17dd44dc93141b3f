// Three machines in network namespaces. The servers are on the switch between them.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { INITDB_ARGS, MONGOD_ARGS, POSTGRES_ARGS, postgresCommand } from "../../../scripts/database-servers.ts";
import { Cluster } from "../faults/support/cluster.ts";
import { addressOf } from "../faults/support/network.ts";
import { installTools, mongodPath } from "../support/tools.ts";

const SWITCH = addressOf(254);
const WORDS = Array.from({ length: 200 }, (_, index) => `word ${index}`);
const STORES = {
  redis: { type: "redis", url: `redis://${SWITCH}` },
  memcached: { type: "memcached", servers: `${SWITCH}:11211` },
  postgresql: { type: "postgresql", url: `postgresql://postgres@${SWITCH}/postgres` },
  mongodb: { type: "mongodb", url: `mongodb://${SWITCH}/test` },
};
const COUNT = `
import os, storm

@storm.bolt
def count(value):
    storm.state[value] = total = storm.state.get(value, 0) + 1
    return value, f"{total} on {os.environ['MACHINE']}"

count.run()
`;

const cluster = new Cluster();
const redis = (...args: string[]) => cluster.network.desk.bash(`redis-cli -h ${SWITCH} "$@"`, ...args);

async function startDatabases() {
  const { desk } = cluster.network;
  const [postgres, mongo] = ["postgres", "mongo"].map((name) => join(cluster.folder, name));
  await desk.bash('"$@"', ...postgresCommand("initdb", true), ...INITDB_ARGS, postgres);
  writeFileSync(join(postgres, "pg_hba.conf"), "host all all samenet trust");
  mkdirSync(mongo);
  const servers = [
    [postgres, 5432, [...postgresCommand("postgres", true), "-D", postgres, "-h", SWITCH, ...POSTGRES_ARGS]],
    [mongo, 27_017, [mongodPath, "--dbpath", mongo, "--bind_ip", SWITCH, ...MONGOD_ARGS]],
  ] as const;
  for (const [folder, port, command] of servers) {
    await desk.launch(command, `${folder}.out`);
    await cluster.until(folder, () => desk.bash(`: </dev/tcp/${SWITCH}/${port}; echo open`).catch(() => false));
  }
}

beforeAll(async () => {
  installTools("mongodb");
  await cluster.start();
  await cluster.shamal("kill", "load");
  const { desk } = cluster.network;
  const redisServer = [
    "redis-server",
    "--bind",
    SWITCH,
    "--protected-mode",
    "no",
    "--save",
    "",
    "--dir",
    cluster.folder,
  ];
  await desk.launch(redisServer, join(cluster.folder, "redis.out"));
  // As root it would change its user, which a user namespace forbids.
  await desk.launch(
    ["unshare", "--map-user=1", "memcached", "-l", SWITCH, "-U", "0", "-M"],
    join(cluster.folder, "memcached.out"),
  );
  await startDatabases();
  await cluster.until("Redis", () => redis("ping").catch(() => false));
});
afterAll(() => cluster.stop());

test("a task whose machine is lost goes on at another, with its state in each store on a server", {
  timeout: 400_000,
}, async () => {
  const { url } = STORES.redis;
  const names = Object.keys(STORES);
  const topology = {
    name: "moving",
    spouts: [{ id: "words", builtin: "redis-list", options: { url, list: "words" } }],
    bolts: Object.entries(STORES).flatMap(([name, store]) => [
      { id: name, command: "python3 count.py", outputs: ["word", "result"], parallelism: 2, state: { store } },
      {
        id: `${name}-out`,
        builtin: "redis-store",
        options: { url, type: "hash", key: name, field: "{word}", value: "result" },
      },
    ]),
    streams: names.flatMap((name) => [
      { from: "words", to: name, grouping: { fields: ["value"] } },
      { from: name, to: `${name}-out` },
    ]),
  };
  const project = join(cluster.folder, "moving");
  mkdirSync(project);
  writeFileSync(join(project, "count.py"), COUNT);
  writeFileSync(join(project, "topology.yaml"), JSON.stringify(topology));
  await cluster.shamal("submit", join(project, "topology.yaml"), "-c", "topology.min.replication.count=2");

  /** Feeds every word once, and gives the distinct results once all is acked. */
  const round = async () => {
    await redis("rpush", "words", ...WORDS);
    await cluster.until(
      "every ack",
      async () => (await redis("exists", "words", "words:taken:moving:words")) === "0\n",
    );
    const results = (await Promise.all(names.map((name) => redis("hvals", name)))).join("").trim().split("\n");
    expect(results).toHaveLength(names.length * WORDS.length);
    return [...new Set(results)];
  };
  const first = await round();
  expect(first).toEqual([expect.stringMatching(/^1 on \d$/)]);
  const lost = Number(first[0]?.at(-1));
  await cluster.machine(lost).host.halt();
  expect(await round()).toEqual([expect.stringMatching(`^2 on [^${lost}]$`)]);
});
