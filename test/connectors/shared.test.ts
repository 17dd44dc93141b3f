import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { admit } from "../../src/cluster/nimbus/admission.ts";
import { keyFor, serverChooser } from "../../src/connectors/memcached/keys.ts";
import { AckedRun } from "../../src/connectors/shared/acked-run.ts";
import { loadPeer, PEERS } from "../../src/connectors/shared/peer.ts";
import { repeat } from "../../src/connectors/shared/periods.ts";
import { Replays } from "../../src/connectors/shared/replays.ts";
import { retrying } from "../../src/connectors/shared/retry.ts";
import { openSessions } from "../../src/connectors/shared/session-link.ts";
import { obstaclesToStorm } from "../../src/storm/package/portability.ts";
import { loadFiles } from "../support/load-files.ts";

test("the mark of a run is the end of its unbroken acks, in whatever order they come", () => {
  const orders = fc.shuffledSubarray([0, 1, 2, 3, 4, 5, 6, 7]);
  fc.assert(
    fc.property(orders, (order) => {
      const run = new AckedRun(0);
      const links = Array.from({ length: 8 }, (_, index) => run.add(index + 1));
      for (const [step, index] of order.entries()) {
        run.ack(links[index]);
        const gap = links.findIndex((_, each) => !order.slice(0, step + 1).includes(each));
        expect([run.mark, run.isSettled]).toEqual(gap === -1 ? [8, true] : [gap, false]);
      }
    }),
    { seed: 1 },
  );
});

test("the pause before a replay doubles, up to its limit", () => {
  const replays = new Replays({ delay: 10, maxDelay: 50 });
  for (const failures of [2000, 3, 2, 1]) replays.add(failures, failures, 0);
  expect([9, 10, 19, 20, 40, 49, 50].map((ms) => replays.takeDue(ms))).toEqual([
    undefined,
    1,
    undefined,
    2,
    3,
    undefined,
    2000,
  ]);
});

test("retrying ends at a lasting error, at its time limit, and when its task does", async () => {
  const stopping = new AbortController();
  const how = { what: "dial", log: { info() {}, warn() {} }, signal: stopping.signal };
  const refuse = () => Promise.reject(new AggregateError([new Error("a"), new Error("b")]));
  await expect(retrying({ ...how, isTransient: () => false }, refuse)).rejects.toThrow("cannot dial: a; b");
  await expect(retrying({ ...how, giveUpMs: 10 }, refuse)).rejects.toThrow("cannot dial");
  await expect(retrying({ ...how, log: { warn: () => stopping.abort() } }, refuse)).rejects.toThrow("cannot dial");
});

const YEAR_MS = 365 * 864e5;

test("a period that is too long for a timer does not end at once", async () => {
  let rounds = 0;
  await repeat(YEAR_MS, AbortSignal.timeout(30), async () => void rounds++);
  expect(rounds).toBe(0);
});

test("a connectTimeout that is too long for a timer still lets a connection be made", async () => {
  const endpoint = { what: "a broker", host: "127.0.0.1", port: 0, tls: undefined, connectTimeoutMs: YEAR_MS };
  const caller = { log: { info() {}, warn() {} }, signal: AbortSignal.timeout(1000) };
  const link = await openSessions(endpoint, caller, (session) => sleep(30, { session }));
  expect(link.generation).toBe(1);
  link.close();
});

test("a missing client gives the command that installs a version that we take", async () => {
  expect(PEERS).toEqual(
    JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).peerDependencies,
  );
  const absent = Object.assign(new Error("Cannot find package 'ioredis'"), { code: "ERR_MODULE_NOT_FOUND" });
  await expect(loadPeer("ioredis", () => Promise.reject(absent))).rejects.toThrow(
    `npm install "ioredis@${PEERS.ioredis}"`,
  );
});

test("memcached's keys are legal, distinct, and stay as they are", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", " ", "%", "20", "\n", "\0", "\u00a0", "😀", "\ud800", "k".repeat(80)),
  });
  fc.assert(
    fc.property(text, text, (one, other) => {
      expect(keyFor(one)).toMatch(/^[^\s\p{Cc}\p{Cs}]+$/u);
      expect(Buffer.byteLength(keyFor(one))).toBeLessThanOrEqual(250);
      expect(keyFor(one) === keyFor(other)).toBe(one === other);
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(keyFor("é 5%")).toBe("é%205%25");
  expect(keyFor("k".repeat(251)).slice(198)).toMatchInlineSnapshot(`"kk%%O4BZxjeTmkg73Hvu8J8RtWZYG-bRTiUIOzBBt3cX3gI"`);
  expect([..."abcdefghijkl"].map(serverChooser(["a:1", "b:1", "c:1"])).join("")).toMatchInlineSnapshot(
    `"011020212212"`,
  );
});

test.each([
  ["tail", {}, 1, "it is not pinned"],
  ["file", { "shamal.placement.hosts": ["a", "b"] }, 2, "only a share"],
  ["stdin", { "shamal.placement.hosts": ["a"] }, 1, "a cluster has none"],
  ["folder", { "shamal.placement.hosts": ["a"] }, 2, undefined],
  ["tail", { "shamal.placement.each": true }, 2, undefined],
  ["file", { "shamal.placement.tags": ["logs"] }, 1, undefined],
])("a cluster takes %s with %j and %i tasks only if it is pinned", async (builtin, config, parallelism, fault) => {
  const options = builtin === "stdin" ? {} : { path: "/var/log/app.log" };
  const { spec } = await loadFiles(JSON.stringify({ spouts: [{ id: "in", builtin, options, config, parallelism }] }));
  if (fault)
    expect(() => admit(() => spec)).toThrow(
      expect.objectContaining({ value: { msg: expect.stringContaining(fault) } }),
    );
  else expect(admit(() => spec)).toEqual(spec);
});

test("Apache Storm, which pins nothing, is given no spout of local files", async () => {
  const { blueprint } = await loadFiles("spouts: [{ id: in, builtin: file, options: { path: a } }]");
  expect(obstaclesToStorm(blueprint)).toMatchObject([{ message: expect.stringContaining("its machine's files") }]);
});

test.each(["redis://cache?password=hunter2", "cache:6379,password=hunter2", "redis://ada:12#hunter2@cache"])(
  "the URL %s is refused without its password",
  async (url) => {
    const spouts = [{ id: "in", builtin: "redis-list", options: { url, list: "l" } }];
    const { problems } = await loadFiles(JSON.stringify({ spouts }));
    expect(problems).toEqual([expect.stringContaining("must be percent-encoded")]);
    expect(problems.join()).not.toContain("hunter2");
  },
);
