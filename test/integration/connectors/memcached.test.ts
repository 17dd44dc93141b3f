import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { memcachedStoreBolt } from "../../../src/connectors/index.ts";
import { keyFor } from "../../../src/connectors/memcached/keys.ts";
import { feeding } from "../../connectors/support.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { certificate, startMemcached } from "./servers.ts";

async function store(options, rows, config = {}) {
  const run = feeding(memcachedStoreBolt({ key: "{k}", value: "v", ...options }), ["k", "v"], rows, { config });
  expect(await run.ended, run.logs.join("\n")).toMatchObject({ clean: true });
}

const itemsIn = async ({ ask }) => Number(/curr_items (\d+)/.exec(await ask("stats"))?.[1]);

test("[ci] any text is a key of its own, and none is a command", async () => {
  const server = await startMemcached();
  const keys = [
    "plain",
    "a b",
    "a%20b",
    "x\r\nflush_all\r\n",
    "",
    "é😀".repeat(200),
    "k".repeat(300),
    `${"k".repeat(300)}2`,
  ];
  await store(
    { servers: server.servers },
    keys.map((key, index) => [key, index]),
  );
  expect(await itemsIn(server)).toBe(keys.length);
  for (const [index, key] of keys.entries()) {
    expect(await server.ask(`get ${keyFor(key)}`)).toBe(`VALUE ${keyFor(key)} 0 1\r\n${index}\r\nEND\r\n`);
  }
});

test("an item lives for ever, or for its ttl, which may be over 30 days", async () => {
  const { servers, ask } = await startMemcached();
  for (const ttl of [undefined, "1h", "40d"]) await store({ servers, ttl }, [[String(ttl), "v"]]);
  const secsOf = async (key) => Number((await ask(`mg ${key} t`)).slice("HD t".length));
  expect(await secsOf("undefined")).toBe(-1);
  expect(await secsOf("1h")).toBeCloseTo(3600, -2);
  expect(await secsOf("40d")).toBeCloseTo(40 * 86_400, -2);
});

test("an item that is too large takes the dead-letter route alone", async () => {
  const [server, file] = [await startMemcached(), join(scratchFolder(), "dead.jsonl")];
  const rows = [
    ["a", "1"],
    ["big", "x".repeat(2 ** 21)],
    ["b", new Uint8Array([1, 2])],
  ];
  await store({ servers: server.servers }, rows, { "shamal.dead.letter.file": file });
  expect(await itemsIn(server)).toBe(2);
  expect(JSON.parse(readFileSync(file, "utf8")).error).toMatch(/refused the key big: SERVER_ERROR object too large/);
});

test("keys are shared among servers, in whatever order they are listed", async () => {
  const [one, other] = [await startMemcached(), await startMemcached()];
  const rows = Array.from({ length: 1000 }, (_, n) => [`k${n}`, n]);
  await store({ servers: [one.servers, other.servers] }, rows);
  await store({ servers: `${other.servers}, ${one.servers}` }, rows);
  const counts = [await itemsIn(one), await itemsIn(other)];
  expect(counts[0] + counts[1]).toBe(1000);
  expect(Math.min(...counts)).toBeGreaterThan(400);
});

test("[ci] it logs in over TLS, again after a restart, and a refusal names its cause", async () => {
  const [{ cert, key }, users] = [certificate(), join(scratchFolder({ users: "app:s3cret-word\n" }), "users")];
  const { servers, restart } = await startMemcached("-Y", users, "-Z", "-o", `ssl_chain_cert=${cert},ssl_key=${key}`);
  const access = { servers, tls: { ca: cert }, username: "app", password: "s3cret-word" };
  async function* rows() {
    yield ["before", 1];
    await restart();
    yield ["after", 2];
  }
  await store(access, rows());
  const refusals = [
    [{ password: "wrong-word" }, /memcached at .*authentication failure. Check "username" and "password"/],
    [{ username: undefined, password: undefined }, /unauthenticated. Check/],
    [{ tls: true }, /self.signed certificate/],
  ];
  for (const [change, message] of refusals) {
    await expect(feeding(memcachedStoreBolt({ ...access, ...change, key: "k" }), ["k"], []).ended).rejects.toThrow(
      message,
    );
  }
});

test("a password is not stored in a server that asks for none", async () => {
  const server = await startMemcached();
  await store({ servers: server.servers, username: "app", password: "s3cret-word" }, [["k", 1]]);
  expect(await itemsIn(server)).toBe(1);
});
