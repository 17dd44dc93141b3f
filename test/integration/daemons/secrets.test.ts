import { readFileSync } from "node:fs";
import { join } from "node:path";
import { constants, inflateRawSync } from "node:zlib";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { carelessProject, FROM_FILE, FROM_VARIABLE, leaksIn, PROOF, textsUnder } from "../../support/planted-secret.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { Cluster } from "../faults/support/cluster.ts";

const cluster = new Cluster();

const NATIVE = `
import { spout } from "shamal";
export default spout({ outputs: [], create({ config }) {
  console.log("native", config.db.passwords[0]);
  return { next() {} };
} });`;

const GZIP_START = Buffer.from("1f8b080000000000", "hex");
const GZIP_HEADER_BYTES = 10;

/** Our records are gzipped, and so hidden from a plain search. */
function recordsIn(file) {
  const [bytes, records] = [readFileSync(file), []];
  for (let at = bytes.indexOf(GZIP_START); at >= 0; at = bytes.indexOf(GZIP_START, at + 1)) {
    // The last may be half written.
    records.push(inflateRawSync(bytes.subarray(at + GZIP_HEADER_BYTES), { finishFlush: constants.Z_SYNC_FLUSH }));
  }
  return records.join("\n");
}

beforeAll(async () => {
  // `submit` and Nimbus could read it too, and must not.
  vi.stubEnv("DB_PASSWORD", FROM_VARIABLE);
  await cluster.start();
  await cluster.shamal("kill", "load");
});
afterAll(() => cluster.stop());

test("a planted secret reaches the child, and no ZooKeeper node, jar, log or other file of the daemons", async () => {
  const keyFile = join(scratchFolder({ key: FROM_FILE }), "key");
  const files = carelessProject(keyFile, join(cluster.folder, "dead.jsonl"));
  const topology = JSON.parse(files["t.yaml"]);
  topology.spouts.push({ id: "native", module: "native.ts" });
  const project = scratchFolder({ ...files, "t.yaml": JSON.stringify(topology), "native.ts": NATIVE });
  await cluster.shamal("submit", join(project, "t.yaml"), "-c", "topology.workers=2");
  const errors = await cluster.until("the child's error", async () => {
    const printed = await cluster.shamal("get-errors", "careless");
    return printed.includes("ValueError: ['***', '***']") && printed;
  });
  await cluster.until("a dead letter", () => cluster.logTails().includes("dead.jsonl"));

  const texts = textsUnder(cluster.folder);
  const textOf = (path, read = (name) => texts[name]) =>
    Object.keys(texts)
      .flatMap((name) => (path.test(name) ? [read(name)] : []))
      .join("\n");
  // ZooKeeper's transaction log holds all that any node has ever held.
  const [nodes, logs] = [textOf(/zookeeper\/version-2\/log\./, recordsIn), textOf(/worker\.log$/)];
  expect([nodes.includes("ValueError: ['***', '***']"), textOf(/\.jar$/).includes("secret:env:DB_PASSWORD")]).toEqual([
    true,
    true,
  ]);
  for (const part of [PROOF, "printed ***", "native ***"]) expect(logs).toContain(part);
  expect(leaksIn({ ...texts, nodes, errors })).toEqual([]);
});

test("get-errors names a secret that a worker cannot find", async () => {
  const spouts = [{ id: "s", command: "true", env: { KEY: "secret:file:/no/such/key" } }];
  await cluster.shamal("submit", join(scratchFolder({ "lacking.yaml": JSON.stringify({ spouts }) }), "lacking.yaml"));
  await expect
    .poll(() => cluster.shamal("get-errors", "lacking"), { timeout: 60_000 })
    .toContain("is secret:file:/no/such/key, but there is no such file");
});
