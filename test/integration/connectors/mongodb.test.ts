import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MongoClient } from "mongodb";
import { expect, onTestFinished, test, vi } from "vitest";
import { mongodbLookupBolt, mongodbUpsertBolt } from "../../../src/connectors/index.ts";
import { MONGODB_STORE } from "../../../src/connectors/mongodb/store.ts";
import { toTyped } from "../../../src/connectors/mongodb/values.ts";
import { ExactNumber } from "../../../src/values/value.ts";
import { connected, QUIET_TASK } from "../../connectors/support.ts";
import { freePort } from "../../support/free-port.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { AWKWARD, failureOf, feedAll, feedThroughCrash, startMongo } from "./database-servers.ts";
import { certificate } from "./servers.ts";

const matching = (text: string) => expect.stringContaining(text);
const FIELDS = ["word", "value"];

test("a value stays a value, in a key and in a field", async () => {
  const { url, db } = await startMongo();
  await db.collection("c").insertOne({ word: "bystander", value: "safe" });
  const values = [...AWKWARD, "$value", "a\0b", { $ne: null }, { $regex: ".*" }, { "a.b": 1, _bsontype: "Code" }];
  const rows = values.map((value) => [value, value]);
  const options = { url, collection: "c", key: ["word"] };
  const lookup = mongodbLookupBolt({ ...options, fields: FIELDS, missing: "drop" });
  const before = await feedAll(lookup, FIELDS, [...rows, [null, null]]);
  expect([before.rows, before.dead]).toEqual([[], []]);
  expect(before.logs).toEqual([matching('db.getCollection("c").createIndex({"word":1})')]);
  expect((await feedAll(mongodbUpsertBolt(options), FIELDS, [...rows, ...rows])).dead).toEqual([]);
  expect((await feedAll(lookup, FIELDS, [...rows, ["bystander", 0]])).rows).toEqual([...rows, ["bystander", "safe"]]);
  expect(await db.collection("c").countDocuments()).toBe(rows.length + 1);
});

test("a document that is refused takes the dead-letter route alone, and the last of a key wins", async () => {
  const { url, db } = await startMongo();
  await db.createCollection("c", { validator: { value: { $ne: -1 } } });
  const unsent = [
    [[null, 1], "its key is null"],
    [["nul", { "a\0": 1 }], "holds NUL"],
    [["deep", JSON.parse(`${"[".repeat(220)}${"]".repeat(220)}`)], "100 levels"],
    [["huge", "é".repeat(9e6)], "16 MiB"],
  ];
  const refused = [
    [["a", -1], "failed validation"],
    [[{ $ne: null }, 1], "$ne"],
  ];
  const rows = [["a", 1], ...unsent.map(([row]) => row), ["a", 2], refused[0][0], ["b", 3], refused[1][0], ["c", 4]];
  const { dead } = await feedAll(mongodbUpsertBolt({ url, collection: "c", key: { _id: "word" } }), FIELDS, rows);
  const expected = [...unsent, ...refused].map(([row, why]) => [row[0], matching(why as string)]);
  expect(dead.map(([[word], why]) => [word, why])).toEqual(expected);
  expect((await db.collection("c").find().toArray()).map(Object.values)).toEqual([
    ["a", 2],
    ["b", 3],
    ["c", 4],
  ]);
});

test("a date is the same in every zone, and one that is not in the calendar is refused", () => {
  vi.stubEnv("TZ", "America/New_York");
  onTestFinished(() => void vi.unstubAllEnvs());
  const dateOf = (value) => toTyped(value, "date", undefined);
  const spellings = ["2023-01-01", "2023-01-01T00:00:00", "2023-01-01 00:00:00.000000", "2023-01-01T01:00:00+01:00"];
  for (const value of [...spellings, 1672531200000, new ExactNumber("1672531200000.0")])
    expect(dateOf(value), String(value)).toEqual(new Date(Date.UTC(2023, 0)));
  for (const value of ["2023-02-30", "2023-01-01 junk", "1", true]) expect(() => dateOf(value)).toThrow("not a date");
});

test("every type is exact both ways", async () => {
  const { url, db } = await startMongo();
  const [id, decimal] = ["0123456789abcdef01234567", "1234567890.12345678901234567890"];
  const cases = [
    ["int", 7],
    ["long", 2 ** 40],
    ["long", -(2n ** 63n)],
    ["decimal", 10n ** 30n + 1n],
    ["decimal", new ExactNumber(decimal), Number(decimal)],
    ["double", new ExactNumber("1.0"), 1],
    ["double", Number.NaN],
    ["binData", new Uint8Array([0, 255])],
    ["array", [{ a: [2n ** 60n, null, true] }]],
    ["date", 1_700_000_000_123, "2023-11-14T22:13:20.123Z"],
  ];
  const fields = cases.map((_, index) => `f${index}`);
  const options = { url, collection: "c", key: { _id: "id" }, types: { _id: "objectId", f9: "date" } } as const;
  const row = [id, ...cases.map(([, value]) => value)];
  const { dead } = await feedAll(
    mongodbUpsertBolt(options),
    ["id", ...fields],
    [row, row.with(1, 10n ** 40n + 1n), row.with(0, "x")],
  );
  expect(dead.map(([, why]) => why)).toEqual([matching("34 digits"), matching("not an ObjectId")]);
  const types = { types: fields.map((field) => ({ $type: `$${field}` })), decimal: { $toString: "$f4" } };
  expect(await db.collection("c").findOne({}, { projection: types })).toMatchObject({
    types: cases.map(([type]) => type),
    decimal,
  });
  const some = await feedAll(
    mongodbLookupBolt({ ...options, fields: [...fields, "f8.0.a.0", "absent"] }),
    ["id"],
    [[id]],
  );
  expect(some.rows).toEqual([[...cases.map((each) => each.at(-1)), 2n ** 60n, null]]);
  const whole = await feedAll(mongodbLookupBolt({ ...options, keep: ["id"] }), ["id"], [[id], ["f".repeat(24)]]);
  expect(whole.rows).toEqual([
    [id, expect.objectContaining({ _id: id, f0: 7 })],
    ["f".repeat(24), null],
  ]);
});

test("the bolts lose nothing through a crash of the server, and say so once", async () => {
  const server = await startMongo();
  const options = { url: server.url, collection: "c", key: { _id: "id" } };
  await feedThroughCrash(mongodbUpsertBolt({ ...options, fields: { found: "id" } }), server);
  const rows = await feedThroughCrash(mongodbLookupBolt({ ...options, fields: ["found"] }), server);
  expect(rows).toEqual(Array.from({ length: 3000 }, (_, id) => [id]));
});

test.each(["a lone server", "a replica set"])(
  "%s keeps a write that it is killed just after confirming",
  async (what) => {
    const { url, port, restart } = await startMongo(...(what === "a lone server" ? [] : ["--replSet", "set"]));
    if (what === "a replica set") {
      const direct = new MongoClient(url, { directConnection: true });
      await direct
        .db("admin")
        .command({ replSetInitiate: { _id: "set", members: [{ _id: 0, host: `127.0.0.1:${port}` }] } });
      await direct.close();
    }
    const store = await connected(MONGODB_STORE, { url, connectTimeout: "1m" });
    const table = await store.open({ topology: "t", table: "a" }, QUIET_TASK);
    for (const key of ["1", "2", "3", "4"]) {
      const row = { partition: 0, key, value: "1" };
      await table.write([row], 1);
      await restart();
      expect(await table.get([row])).toEqual([row]);
    }
  },
);

test("a write whose connection is cut, or whose durability is in doubt, is sent again", async () => {
  const { url, db } = await startMongo("--setParameter", "enableTestCommands=1");
  const faults = [
    { closeConnection: true },
    { errorCode: 10107 },
    { writeConcernError: { code: 91, errmsg: "going" } },
  ];
  for (const [id, fault] of faults.entries()) {
    const data = { failCommands: ["update"], ...fault };
    await db.admin().command({ configureFailPoint: "failCommand", mode: { times: 1 }, data });
    const { logs, dead } = await feedAll(
      mongodbUpsertBolt({ url, collection: "c", key: { _id: "id" } }),
      ["id"],
      [[id]],
    );
    expect([logs, dead]).toEqual([[matching("Trying again"), matching("again, after")], []]);
  }
  expect(await db.collection("c").countDocuments()).toBe(3);
});

test("a password and a client's certificate are sent, and a refusal names its cause and no secret", async () => {
  const { cert, key } = certificate();
  const both = join(scratchFolder({ both: readFileSync(cert, "utf8") + readFileSync(key, "utf8") }), "both");
  const { url } = await startMongo(
    "--auth",
    "--tlsMode",
    "requireTLS",
    "--tlsCertificateKeyFile",
    both,
    "--tlsCAFile",
    cert,
  );
  const [tls, login] = [
    { ca: cert, cert, key },
    { username: "app", password: "s3cret/@-word" },
  ];
  const admin = new MongoClient(url, { tls: true, tlsCAFile: cert, tlsCertificateKeyFile: both });
  await admin.db("admin").command({ createUser: "app", pwd: login.password, roles: ["readWriteAnyDatabase"] });
  await admin.close();
  const good = { url: `${url}?authSource=admin`, tls, collection: "c", key: { _id: "id" } };
  vi.stubEnv("MONGO_PASSWORD", login.password);
  vi.stubEnv("MONGO_URL", good.url.replace("//", `//app:${encodeURIComponent(login.password)}@`));
  await feedAll(mongodbUpsertBolt({ ...good, ...login, password: "secret:env:MONGO_PASSWORD" }), ["id"], [[1]]);
  expect((await feedAll(mongodbLookupBolt({ ...good, url: "secret:env:MONGO_URL" }), ["id"], [[1]])).rows).toEqual([
    [{ _id: 1 }],
  ]);

  const refusals = [
    [
      { url: good.url.replace("//", "//app:wrong-word@") },
      /connect to MongoDB at 127.0.0.1:\d+: Authentication failed/,
    ],
    [{}, /requires authentication/],
    [{ ...login, tls: true }, /self.signed certificate/],
    [{ ...login, tls: { ...tls, servername: "other" } }, /does not match certificate/],
    [{ ...login, collection: "cc" }, /no collection "cc". Did you mean "c"/],
    [{ ...login, key: { $where: "id" } }, /none of which begins with \$/],
    [{ ...login, url: `${url}?colour=red` }, /"url" will not do: .*(not |un)supported/],
    [{ url: `mongodb://127.0.0.1:${await freePort()}/x`, connectTimeout: "100ms" }, /ECONNREFUSED/],
    [{ url: "mongodb://app:wrong/-word@127.0.0.1/x" }, /must be percent-encoded/],
    [{ url: "mongodb://app:wrong%-word@127.0.0.1/x" }, /"url" will not do/],
  ];
  for (const [options, message] of refusals)
    expect(await failureOf(mongodbLookupBolt({ ...good, ...options }))).toMatch(message as RegExp);
});
