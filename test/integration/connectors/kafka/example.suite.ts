import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { COMMAND, start } from "../../../cli/shamal.ts";
import { freePort } from "../../../support/free-port.ts";
import { scratchFolder } from "../../../support/scratch-folder.ts";
import { projectDir } from "../../support/tools.ts";
import { startRedis } from "../servers.ts";
import { kafka, range } from "./rig.ts";

const PATHS = ["/", "/cart", "/café"];
const PATIENCE = { timeout: 90_000, interval: 20 };

/** Of each four lines, three are server errors, one for each path. The client's address tells lines apart. */
const lineOf = (n: number) =>
  `client${n} - - [31/Jan/2030:12:00:00 +0000] "GET ${PATHS[n % 4] ?? "/"}?n=${n} HTTP/1.1" ${n % 4 === 3 ? 200 : 503} 17`;

test("its counts are exact after kills and restarts of the servers, and a restart resumes where it stopped", async () => {
  const [redis, folder, port] = [await startRedis(), scratchFolder(), await freePort()];
  await kafka.java.create("access-log", 3);
  const settings = {
    brokers: kafka.broker.address,
    redis: redis.url,
    "batch.size": 100,
    "drpc.http.port": port,
    "drpc.port": await freePort(),
  };
  const flags = Object.entries(settings).flatMap((pair) => ["-c", pair.join("=")]);
  const startRun = () =>
    start([...COMMAND, "run", join(projectDir, "examples/log-counts/topology.yaml"), ...flags], folder);
  const countOf = async (path: string) => {
    const [[, count]] = await (
      await fetch(`http://127.0.0.1:${port}/drpc/errors`, { method: "POST", body: path })
    ).json();
    return count;
  };
  const filed = () => readFileSync(join(folder, "errors.jsonl"), "utf8").trim().split("\n");
  let sent = 0;
  const send = async (lines: number) => {
    const records = range(sent, sent + lines).map((n) => ({ value: lineOf(n), partition: n % 3 }));
    await kafka.java.send("access-log", [...records, { value: "no log line" }]);
    sent += lines;
  };
  const expectExact = () =>
    vi.waitFor(async () => {
      expect(await Promise.all(PATHS.map(countOf)), run.output.stderr).toEqual(PATHS.map(() => sent / 4));
    }, PATIENCE);
  const kill = async () => {
    run.signalGroup("SIGKILL");
    await run.ended;
    run = startRun();
  };
  const restartKafka = () => kafka.broker.stop().then(() => kafka.broker.resume());

  let run = startRun();
  for (const fault of [kill, redis.restart, kill, restartKafka, kill]) {
    const before = sent / 4;
    await send(12_000);
    // The fault strikes once some of these lines have been counted, while batches are in flight.
    await vi.waitFor(async () => expect(await countOf("/cart"), run.output.stderr).toBeGreaterThan(before), PATIENCE);
    await fault();
  }
  await expectExact();
  expect(new Set(filed().map((line) => JSON.parse(line).client)).size).toBe((sent * 3) / 4);

  run.child.kill("SIGINT");
  await run.ended;
  const before = filed().length;
  await send(40);
  run = startRun();
  await expectExact();
  expect(filed().length - before, "after a clean stop, nothing is read twice").toBe(30);
}, 400_000);
