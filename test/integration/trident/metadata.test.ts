// The word-count example on ZooKeeper, Nimbus and two supervisors.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, onTestFinished, test } from "vitest";
import { Random } from "../../../src/engine/random.ts";
import { daemons, OUTWARD } from "../daemons/support/daemons.ts";
import { cliPath, projectDir, zooKeeperClassPath } from "../support/tools.ts";
import { countedByUnix, randomLines } from "./kill-rig.ts";

const NAME = "trident-word-count";
const NODE = `/shamal/state/${NAME}`;

/** ZooKeeper's own client. */
async function zooKeeper(...command: string[]): Promise<string> {
  const main = ["-XX:TieredStopAtLevel=1", "-cp", zooKeeperClassPath, "org.apache.zookeeper.ZooKeeperMain"];
  const { status, stdout, stderr } = await daemons.run(["java", ...main, "-server", "127.0.0.1:2181", ...command]);
  expect(status, stderr).toBe(0);
  return stdout;
}

/** A node's data is gzip, which that client cannot print. */
async function contentOf(path: string): Promise<string> {
  const script = `const client = require("node-zookeeper-client").createClient("127.0.0.1:2181");
    client.connect();
    client.getData(process.argv[1], (_error, data) => { console.log(String(zlib.gunzipSync(data))); client.close(); });`;
  return (await daemons.run([process.execPath, "-e", script, path], projectDir)).stdout;
}

test("on a cluster the metadata is in ZooKeeper alone, and a new submission goes on from it", {
  timeout: 400_000,
}, async () => {
  onTestFinished(() => daemons.stop());
  await daemons.start();
  const secret = `shamal.secret.file=${daemons.secretFile}`;
  const server = [process.execPath, cliPath, "drpc", "-c", `shamal.bind=${OUTWARD}`, "-c", secret];
  await daemons.run(["bash", "-c", '"$@" >>drpc.log 2>&1 &', "-", ...server]);
  const [input, random] = [join(daemons.folder, "input"), new Random([3])];
  const hosts = JSON.stringify([OUTWARD]);
  const settings = [`input=${input}`, "topology.workers=2", `shamal.placement.hosts=${hosts}`, `drpc.servers=${hosts}`];

  async function submit() {
    const line = `submit examples/${NAME}/topology.ts -c ${settings.join(" -c ")}`;
    expect(await daemons.shamal(line, projectDir)).toMatchObject({ status: 0, stderr: "" });
  }

  async function kill() {
    expect(await daemons.shamal(`kill ${NAME}`)).toMatchObject({ status: 0 });
    await daemons.until("its end", async () => (await daemons.row(NAME)) === undefined);
  }

  for (const last of ["first", "second"]) {
    appendFileSync(input, `${randomLines(random, 24_999)}${last}\n`);
    await submit();
    const answer = async () => (await daemons.shamal(`drpc-client count ${last}`)).stdout;
    await daemons.until("the last line's count", async () => (await answer()).includes(",1]]"));
    await kill();
  }

  const [, stateDir] = /state is kept in ([^\s,"]+)/.exec(daemons.log("supervisor")) ?? [];
  const [, ...rows] = (await daemons.shamal(`state dump --state-dir ${stateDir}`)).stdout
    .trim()
    .split("\n")
    .map(JSON.parse);
  expect(new Set(rows.map(({ component }) => component))).toEqual(new Set(["counts", "counts:batches"]));
  const counted = rows.flatMap(({ component, key, value }) => (component === "counts" ? `${value[1]} ${key[0]}` : []));
  expect(counted.sort()).toEqual(countedByUnix(input));

  const nodes = (await zooKeeper("ls", "-R", NODE)).split("\n").filter((path) => path.startsWith(`${NODE}/trident/`));
  const contents = await Promise.all(nodes.map((path) => contentOf(path)));
  expect(contents.join().replaceAll("\\", "")).toMatch(/"committed":\{"txid":6,.*"lines":50000/);

  await zooKeeper("deleteall", NODE);
  await submit();
  await daemons.until("a refusal", () => daemons.log("supervisor").includes("metadata does not know of"));
});
