import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { postgresqlLookupBolt, postgresqlSink } from "../../../src/connectors/index.ts";
import { ExactNumber } from "../../../src/values/value.ts";
import { feeding } from "../../connectors/support.ts";
import { freePort } from "../../support/free-port.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { AWKWARD, failureOf, feedAll, feedThroughCrash, startPostgres } from "./database-servers.ts";
import { certificate } from "./servers.ts";

const matching = (text: string) => expect.stringContaining(text);

test("[ci] a value stays a value, and a row that is refused takes the dead-letter route alone", async () => {
  const { url, sql } = await startPostgres();
  await sql('CREATE TABLE t (word text PRIMARY KEY, "a ""b""" varchar(40), n int CHECK (n >= 0))');
  const [fields, good] = [["word", 'a "b"', "n"], AWKWARD.map((word, n) => [word, word, n])];
  const unindexable = Array.from({ length: 200 }, () => crypto.randomUUID()).join();
  const bad = [
    [["negative", "", -1], "violates check constraint"],
    [["long", "x".repeat(41), 1], "value too long"],
    [["text", "", "one"], "invalid input syntax"],
    [[unindexable, "", 1], "index row"],
    [[AWKWARD[0], "", 1], "duplicate key"],
  ];
  const rows = [["a\0b", "", 1], ...good.flatMap((row, index) => (bad[index] ? [row, bad[index][0]] : [row]))];
  const { dead } = await feedAll(postgresqlSink({ url, table: "t" }), fields, rows);
  expect(dead).toEqual([[rows[0], matching("holds NUL")], ...bad.map(([row, why]) => [row, matching(why as string)])]);
  expect(await sql("SELECT * FROM t ORDER BY n")).toEqual(good);

  const query = "SELECT *, 8 / (n - 1) FROM t WHERE word = $1";
  const lookup = postgresqlLookupBolt({ url, query, parameters: ["word"], fields });
  const found = await feedAll(
    lookup,
    ["word"],
    [...AWKWARD, "absent"].map((word) => [word]),
  );
  expect(found.rows).toEqual([...good.toSpliced(1, 1), ["absent", null, null]]);
  expect(found.dead).toEqual([[[AWKWARD[1]], matching("division by zero")]]);
});

test("every type is exact both ways, by the insert and by a statement", async () => {
  const { url, sql } = await startPostgres("--timezone=UTC", "--datestyle=German", "--bytea_output=escape");
  await sql("CREATE DOMAIN doc AS jsonb");
  await sql("CREATE TYPE pair AS (a int, b text)");
  const decimal = "12345678901234567890.123456789012345678900";
  const cases = [
    ["bigint", 2n ** 63n - 1n],
    ["numeric", 10n ** 40n],
    ["numeric", new ExactNumber(decimal), Number(decimal)],
    ["float8", 0.1 + 0.2],
    ["float8", Number.NaN],
    ["float8", Number.NEGATIVE_INFINITY],
    ["boolean", false],
    ["char(3)", "abc"],
    ["bytea", new Uint8Array([0, 255, 92])],
    ["bytea", "\\x41", new TextEncoder().encode("\\x41")],
    ["doc", { $ne: null, big: [2n ** 64n] }],
    ["json", '{"text": 1}'],
    ["text", { a: [1] }, '{"a":[1]}'],
    ["text[]", ['a"b', null, "NULL", "{,}"], '{"a\\"b",NULL,"NULL","{,}"}'],
    [
      "int[]",
      [
        [1, 2],
        [3, 4],
      ],
      "{{1,2},{3,4}}",
    ],
    ["pair", "(1,x)"],
    ["box", "(1,1),(0,0)"],
    ["timestamptz", 1_700_000_000_123, "2023-11-14 22:13:20.123+00"],
    ["timestamptz", new ExactNumber("1700000000500.0"), "2023-11-14 22:13:20.5+00"],
    ["bigint", new ExactNumber("7.0"), 7],
    ["date", "2024-02-29"],
    ["time", 3_600_000, "01:00:00"],
    ["uuid", null],
  ];
  const fields = cases.map((_, index) => `c${index}`);
  await sql(
    `CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY, ${cases.map(([type], index) => `c${index} ${type}`)})`,
  );
  const statement = `INSERT INTO t (${fields}) VALUES (${fields.map((_, index) => `$${index + 1}`)})`;
  for (const how of [{ table: "t" }, { statement, parameters: fields }]) {
    const { dead } = await feedAll(postgresqlSink({ url, ...how }), fields, [cases.map(([, value]) => value)]);
    expect(dead).toEqual([]);
  }
  const { rows } = await feedAll(postgresqlLookupBolt({ url, query: "SELECT * FROM t", fields }), ["x"], [[0]]);
  expect(rows).toEqual([1, 2].map(() => cases.map((each) => each.at(-1))));
  expect(await sql("SELECT DISTINCT c2::text FROM t")).toEqual([[decimal]]);
});

test("an upsert keeps the last of a key that is good, or with ignore the first", async () => {
  const { url, sql } = await startPostgres();
  await sql("CREATE TABLE t (id int UNIQUE, total int CHECK (total > 0), kept text DEFAULT 'kept')");
  const rows = [
    [1, 1],
    [2, 1],
    [1, 2],
    ["01", 3],
    [2, 2],
    [2, -1],
    [null, 8],
    [null, 9],
  ];
  const options = { url, table: "T", columns: { Id: "key", total: "n" }, key: ["id"] };
  const all = () => sql("DELETE FROM t RETURNING id, total").then((found) => found.map(String).sort());
  expect((await feedAll(postgresqlSink(options), ["key", "n"], rows)).dead).toEqual([[[2, -1], matching("check")]]);
  expect(await all()).toEqual([",8", ",9", "1,3", "2,2"]);
  await feedAll(postgresqlSink({ ...options, onConflict: "ignore" }), ["key", "n"], rows);
  expect(await all()).toEqual([",8", ",9", "1,1", "2,1"]);
});

test("a batch may hold more values than a statement has parameters, and tasks that share keys do not deadlock", async () => {
  const { url, sql } = await startPostgres();
  const fields = Array.from({ length: 100 }, (_, index) => `c${index}`);
  await sql(`CREATE TABLE t (${fields.map((field) => `${field} int`)}, PRIMARY KEY (c0))`);
  const rows = Array.from({ length: 12_000 }, (_, n) => fields.map(() => (n * 7919) % 1501));
  const { logs } = await feedAll(postgresqlSink({ url, table: "t", key: ["c0"] }), fields, rows, { parallelism: 3 });
  expect([logs, await sql("SELECT count(*) FROM t")]).toEqual([[], [["1501"]]]);
});

test("a trigger or a deferred constraint refuses one row, and a table that vanishes refuses none", async () => {
  const { url, sql } = await startPostgres();
  await sql("CREATE TABLE t (id int UNIQUE DEFERRABLE INITIALLY DEFERRED)");
  await sql("CREATE FUNCTION no() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'unlucky'; END $$");
  await sql("CREATE TRIGGER no BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id = 13) EXECUTE FUNCTION no()");
  const sink = postgresqlSink({ url, table: "t" });
  const { dead } = await feedAll(sink, ["id"], [[1], [13], [1], [2]]);
  expect(dead).toEqual([
    [[13], matching("unlucky")],
    [[1], matching("duplicate key")],
  ]);

  async function* source() {
    yield [3];
    await expect.poll(() => sql("SELECT count(*) FROM t")).toEqual([["3"]]);
    await sql("ALTER TABLE t RENAME TO away");
    yield [4];
  }
  const file = join(scratchFolder({ dead: "" }), "dead");
  const run = feeding(sink, ["id"], source(), { config: { "shamal.dead.letter.file": file } });
  await run.hasLogged('relation "t" does not exist');
  await sql("ALTER TABLE away RENAME TO t");
  await run.ended;
  expect([await sql("SELECT max(id) FROM t"), readFileSync(file, "utf8")]).toEqual([[[4]], ""]);
});

test("a mistake in the options stops the run, and says what to do", async () => {
  const { url, sql } = await startPostgres();
  await sql("CREATE TABLE t (id int, total int)");
  await sql("CREATE USER guest");
  const lookup = { url, parameters: ["id"], fields: ["total"] };
  const mistakes = [
    [postgresqlSink({ url, table: "absent" }), 'there is no table "absent"'],
    [postgresqlSink({ url, table: "t; DROP TABLE t" }), /invalid name syntax|no table/],
    [postgresqlSink({ url, table: "t", columns: ["totl"] }), 'no column "totl". Did you mean "total"?'],
    [postgresqlSink({ url, table: "t", key: ["id"] }), "CREATE UNIQUE INDEX ON t (id)"],
    [postgresqlSink({ url, table: "t", columns: ["total"], key: ["id"] }), 'Add it to "columns"'],
    [postgresqlSink({ url, table: "t", username: "guest" }), "permission denied for table t"],
    [postgresqlSink({ url, statement: "DELETE FROM t WHERE id = $1" }), "has 1 parameter, and is given 0 fields"],
    [postgresqlSink({ url, table: "t" }), /no field "total".*Name the fields to write in "columns"/],
    [postgresqlLookupBolt({ ...lookup, query: "SELECT $1 AS total", parameters: ["di"] }), 'no field "di"'],
    [postgresqlSink({ url }), '"table" that is missing'],
    [postgresqlSink({ url: `${url}x`, table: "t" }), 'database "postgresx" does not exist'],
    [postgresqlLookupBolt({ ...lookup, query: "SELECT totl FROM t WHERE id = $1" }), 'column "totl" does not exist'],
    [postgresqlLookupBolt({ ...lookup, query: "SELECT $1 AS totl" }), 'nor the query has. Did you mean "totl"?'],
  ];
  for (const [definition, message] of mistakes) expect(await failureOf(definition)).toMatch(message as string);
});

test("the bolts lose nothing through a crash of the server, and say so once", async () => {
  const server = await startPostgres();
  const { url, sql } = server;
  await sql("CREATE TABLE plain (id int)");
  await sql("CREATE TABLE keyed (id int PRIMARY KEY)");
  await feedThroughCrash(postgresqlSink({ url, table: "plain" }), server);
  await feedThroughCrash(postgresqlSink({ url, table: "keyed", key: ["id"] }), server);
  expect(await sql("SELECT count(DISTINCT id) FROM plain JOIN keyed USING (id)")).toEqual([["3000"]]);
  const query = "SELECT id AS found FROM keyed WHERE id = $1";
  const rows = await feedThroughCrash(
    postgresqlLookupBolt({ url, query, parameters: ["id"], fields: ["found"] }),
    server,
  );
  expect(rows).toEqual(Array.from({ length: 3000 }, (_, id) => [id]));
});

test("a statement that waits past queryTimeout is cancelled, and sent again", async () => {
  const { url, sql } = await startPostgres();
  await sql("CREATE SEQUENCE tries");
  const query = "SELECT pg_sleep(CASE nextval('tries') WHEN 1 THEN 600 ELSE 0 END), currval('tries') AS try";
  const { rows, logs } = await feedAll(
    postgresqlLookupBolt({ url, query, fields: ["try"], queryTimeout: "2s" }),
    ["id"],
    [[1]],
  );
  expect([rows, logs[0]]).toEqual([[[2]], matching("statement timeout")]);
});

test("a batch that is slower than queryTimeout is written in halves", async () => {
  const { url, sql } = await startPostgres();
  await sql("CREATE TABLE t (id int)");
  // It is slow only for a statement with over ten rows.
  const body = "BEGIN PERFORM pg_sleep(600) FROM added HAVING count(*) > 10; RETURN NULL; END";
  await sql(`CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS $$ ${body} $$`);
  await sql("CREATE TRIGGER slow AFTER INSERT ON t REFERENCING NEW TABLE AS added EXECUTE FUNCTION slow()");
  const rows = Array.from({ length: 100 }, (_, id) => [id]);
  const { dead, logs } = await feedAll(postgresqlSink({ url, table: "t", queryTimeout: "500ms" }), ["id"], rows);
  expect([dead, await sql("SELECT id FROM t ORDER BY id")]).toEqual([[], rows]);
  expect(logs).toContainEqual(matching("Lower batchSize"));
});

test("a value whose own syntax is wrong is refused alone", async () => {
  const { url, sql } = await startPostgres();
  await sql("CREATE TABLE t (q tsquery)");
  const [rows, dead] = [[["tea &"], ["tea"]], [[["tea &"], matching("tsquery")]]];
  expect((await feedAll(postgresqlSink({ url, table: "t" }), ["q"], rows)).dead).toEqual(dead);
  const lookup = postgresqlLookupBolt({
    url,
    query: "SELECT q AS found FROM t WHERE q = to_tsquery($1)",
    parameters: ["q"],
    fields: ["found"],
  });
  expect(await feedAll(lookup, ["q"], rows)).toMatchObject({ rows: [["'tea'"]], dead });
});

test("with no user given, it logs in as the system's", async () => {
  const { port } = await startPostgres();
  vi.stubEnv("USER", undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  const sink = postgresqlSink({ url: `postgresql://127.0.0.1:${port}/absent`, table: "t" });
  expect(await failureOf(sink)).toMatch(new RegExp(`role "${userInfo().username}" does not exist`));
});

test.each(["request", "answer"])("a commit whose %s is lost is done once", async (lost) => {
  const { port, url, sql } = await startPostgres();
  await sql("CREATE TABLE t (id int)");
  let cuts = 0;
  const proxy = createServer((client) => {
    const server = connect(port, "127.0.0.1");
    const [watched, other] = lost === "request" ? [client, server] : [server, client];
    other.pipe(watched);
    watched.on("data", (bytes) => (bytes.includes("COMMIT") && cuts++ === 0 ? watched.destroy() : other.write(bytes)));
    for (const each of [client, server])
      each.on("error", () => {}).on("close", () => [client.destroy(), server.destroy()]);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void proxy.close());
  await once(proxy, "listening");
  const through = url.replace(String(port), String((proxy.address() as AddressInfo).port));
  const { logs } = await feedAll(postgresqlSink({ url: through, table: "t" }), ["id"], [[1], [2]]);
  expect(logs.join()).toContain("Trying again");
  expect(await sql("SELECT id FROM t ORDER BY id")).toEqual([[1], [2]]);
});

test("a password and a client's certificate are sent, and a refusal names its cause and no secret", async () => {
  const { cert, key } = certificate();
  const rules = "host all postgres 127.0.0.1/32 trust\nhostssl all app 127.0.0.1/32 scram-sha-256 clientcert=verify-ca";
  const files = {
    hba_file: join(scratchFolder({ rules }), "rules"),
    ssl_cert_file: cert,
    ssl_key_file: key,
    ssl_ca_file: cert,
  };
  const { port, sql } = await startPostgres(
    "--ssl=on",
    ...Object.entries(files).map(([name, file]) => `--${name}=${file}`),
  );
  await sql("CREATE USER app SUPERUSER PASSWORD 's3cret/@-word'");
  await sql("CREATE SCHEMA shop CREATE TABLE t (id int)");
  const [url, tls] = [`postgresql://127.0.0.1:${port}/postgres`, { ca: cert, cert, key }];
  const login = { username: "app", password: "s3cret/@-word" };
  const inUrl = new URLSearchParams({
    user: "app",
    password: login.password,
    sslrootcert: cert,
    sslcert: cert,
    sslkey: key,
  });
  vi.stubEnv("PG_PASSWORD", login.password);
  vi.stubEnv("PG_URL", `jdbc:${url}?${inUrl}&sslmode=verify-full&currentSchema=shop`);
  await feedAll(
    postgresqlSink({ url, tls, ...login, password: "secret:env:PG_PASSWORD", table: "shop.t" }),
    ["id"],
    [[1]],
  );
  await feedAll(postgresqlSink({ url: "secret:env:PG_URL", table: "t" }), ["id"], [[2]]);
  expect(await sql("SELECT * FROM shop.t")).toEqual([[1], [2]]);

  const plain = await startPostgres();
  const refusals = [
    [
      { url: url.replace("//", "//app:wrong-word@"), tls },
      /connect to PostgreSQL at 127.0.0.1:\d+: password authentication/,
    ],
    [{ url, tls, username: "app" }, /Set "password"/],
    [{ url, ...login }, /requires a valid client certificate/],
    [{ url, ...login, tls: false }, /no encryption/],
    [{ url, ...login, tls: true }, /self.signed certificate/],
    [{ url: `${url}?ssl=true`, ...login }, /self.signed certificate/],
    [{ url, ...login, tls: { ...tls, servername: "other" } }, /does not match certificate/],
    [{ url: `${plain.url}?sslmode=require` }, /does not support SSL/],
    [{ url: `postgresql://127.0.0.1:${await freePort()}/x`, connectTimeout: "100ms" }, /ECONNREFUSED/],
    [{ url: `${url}?pasword=a@wrong-word` }, /parameters are among/],
    [{ url: "postgresql://app:wrong/-word@127.0.0.1/x" }, /must be percent-encoded/],
  ];
  for (const [options, message] of refusals)
    expect(await failureOf(postgresqlSink({ ...options, table: "shop.t" }))).toMatch(message as RegExp);
});
