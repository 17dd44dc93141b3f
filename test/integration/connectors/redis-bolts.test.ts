import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { redisFilterBolt, redisLookupBolt, redisStoreBolt } from "../../../src/connectors/index.ts";
import { feeding } from "../../connectors/support.ts";
import { freePort } from "../../support/free-port.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { certificate, startRedis } from "./servers.ts";

const FIELDS = ["word", "count", "place"];
const ROWS = [
  ["a b\r\n{word}", 2, "2.35:48.85"],
  ["été", 10n ** 20n, [10, 20]],
];
const [ODD] = ROWS[0];

async function rowsFrom(definition, source = ROWS, config = {}) {
  const run = feeding(definition, FIELDS, source, { config });
  expect(await run.ended, run.logs.join("\n")).toMatchObject({ clean: true });
  return run.rows;
}

test("[ci] what the store bolt writes as each type, the lookup and filter bolts find", async () => {
  const { url, client } = await startRedis();
  const near = (...numbers) => numbers.map((number) => expect.closeTo(number));
  const cases = [
    [{ type: "string", key: "{{s}}:{word}" }, "count", ["2", "100000000000000000000", null]],
    [{ type: "hash", key: "h", field: "{word}" }, "count", ["2", "100000000000000000000", null]],
    [{ type: "list", key: "l:{word}" }, "place", ["2.35:48.85", "[10,20]", null]],
    [{ type: "set", key: "set:{word}" }, "count", [1, 1, 0]],
    [{ type: "sorted-set", key: "z", field: "{word}" }, "count", [2, 1e20, null]],
    [{ type: "hyperloglog", key: "hll:{word}" }, "count", [1, 1, 0]],
    [{ type: "geo", key: "g", field: "{word}" }, "place", [near(2.35, 48.85), near(10, 20), null]],
  ];
  const asked = [...ROWS, ["absent", 0, ""]];
  for (const [address, value, answers] of cases) {
    await rowsFrom(redisStoreBolt({ url, ...address, value, ttl: "1h" }));
    if (address.type !== "list") {
      const member = address.type === "set" && { field: "{count}" };
      const passed = await rowsFrom(redisFilterBolt({ url, ...address, ...member, keep: ["word"] }), asked);
      expect(passed, address.type).toEqual([[ODD], ["été"]]);
    }
    const found = await rowsFrom(redisLookupBolt({ url, ...address, keep: ["word"] }), asked);
    expect(found, address.type).toEqual(asked.map(([word], index) => [word, answers[index]]));
  }
  expect(await client.get(`{s}:${ODD}`)).toBe("2");
  for (const key of await client.keys("*")) expect(await client.ttl(key)).toBeGreaterThan(3000);
  const lookup = redisLookupBolt({ url, key: "{{s}}:{word}", format: "json", missing: "drop" });
  expect(await rowsFrom(lookup, asked)).toEqual([[2], [10n ** 20n]]);
  expect(await rowsFrom(redisFilterBolt({ url, key: "{{s}}:{word}", keep: ["word"], pass: "absent" }), asked)).toEqual([
    ["absent"],
  ]);
});

test("a whole tuple is stored as JSON, or as the fields of a stream's entry, or published", async () => {
  const { url, client } = await startRedis();
  await rowsFrom(redisStoreBolt({ url: `${url}/3`, key: "{word}" }));
  await rowsFrom(redisStoreBolt({ url: `${url}/3`, type: "stream", key: "s", maxLength: 1000 }));
  await client.select(3);
  expect(await client.get("été")).toBe('{"word":"été","count":100000000000000000000,"place":[10,20]}');
  expect((await client.xrange("s", "-", "+"))[0][1]).toEqual(["word", ODD, "count", "2", "place", "2.35:48.85"]);
  const heard = [];
  await client.on("message", (_channel, message) => heard.push(message)).subscribe("news");
  await rowsFrom(redisStoreBolt({ url, type: "publish", key: "news", value: "word" }));
  await expect.poll(() => heard).toEqual([ODD, "été"]);
});

test("a tuple that Redis refuses, or that cannot be a command, takes the dead-letter route alone", async () => {
  const { url, client } = await startRedis();
  const file = join(scratchFolder(), "dead.jsonl");
  await client.lpush("wrong", "x");
  const rows = [
    ["wrong", 1, ""],
    ["z", "NX", ""],
    ["z", 3, "m"],
  ];
  const [address, config] = [
    { url, type: "sorted-set", key: "{word}", field: "{place}" },
    { "shamal.dead.letter.file": file },
  ];
  await rowsFrom(redisStoreBolt({ ...address, value: "count" }), rows, config);
  expect(await rowsFrom(redisLookupBolt(address), rows, config)).toEqual([[null], [3]]);
  const errors = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).error);
  expect(errors.sort()).toEqual([
    '"NX" is not a number',
    expect.stringMatching(/refused the key wrong: WRONGTYPE/),
    expect.stringMatching(/cannot query Redis at .*: WRONGTYPE/),
  ]);
});

test.each(["store", "lookup"])("the %s bolt waits out a server that is down, and says so once", async (which) => {
  const { url, client, kill, start } = await startRedis();
  async function* source() {
    for (let n = 0; n < 3000; n++) {
      if (n === 1000) await kill();
      yield [`w${n}`, n, ""];
    }
  }
  const definition =
    which === "store" ? redisStoreBolt({ url, key: "{word}" }) : redisLookupBolt({ url, key: "{word}" });
  const run = feeding(definition, FIELDS, source());
  await run.hasLogged("Trying again");
  await start();
  expect(await run.ended).toMatchObject({ clean: true });
  expect(which === "store" ? await client.dbsize() : run.rows.length).toBe(3000);
  expect(run.logs).toEqual([
    expect.stringMatching(/^warn: cannot .* Redis at/),
    expect.stringMatching(/^info: can .* again/),
  ]);
});

test("[ci] a user's password and a client's certificate are sent, and a refusal names its cause and no secret", async () => {
  const { cert, key } = certificate();
  const tlsFiles = ["--tls-cert-file", cert, "--tls-key-file", key, "--tls-ca-cert-file", cert];
  const users = "--user default off --user app on >s3cret-word ~* +@all".split(" ");
  const { port } = await startRedis((port) => ["--port", "0", "--tls-port", port, ...tlsFiles, ...users]);
  const [url, tls] = [`rediss://127.0.0.1:${port}`, { ca: cert, cert, key }];
  vi.stubEnv("REDIS_PASSWORD", "s3cret-word");
  await rowsFrom(
    redisStoreBolt({ url, tls, username: "app", password: "secret:env:REDIS_PASSWORD", key: "k", value: "count" }),
  );
  vi.stubEnv("REDIS_URL", url.replace("//", "//app:s3cret-word@"));
  expect(await rowsFrom(redisLookupBolt({ url: "secret:env:REDIS_URL", tls, key: "k" }))).toHaveLength(2);

  const refusals = [
    [{ url: url.replace("//", "//app:wrong-word@"), tls }, /cannot connect to Redis at 127.0.0.1:\d+: WRONGPASS/],
    [{ url, tls }, /NOAUTH/],
    [{ url }, /self.signed certificate/],
    [{ url, tls: { ca: "absent.pem" } }, /"tls.ca" must be PEM text or a file that can be read/],
    [{ url: `${url}/99`, tls, username: "app", password: "s3cret-word" }, /DB index is out of range/],
    [{ url: `redis://127.0.0.1:${await freePort()}`, connectTimeout: "100ms" }, /ECONNREFUSED/],
    [{ url: "redis//app:wrong-word@host" }, /"url" that is "\*\*\*@host". It must be a URL/],
  ];
  for (const [options, message] of refusals) {
    const run = feeding(redisStoreBolt({ ...options, key: "k" }), FIELDS, ROWS);
    const error = await run.ended.catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect([error.message, ...run.logs].join()).not.toContain("-word");
  }
});
