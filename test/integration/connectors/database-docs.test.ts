// The examples of the pages, as a user would run them: from YAML, under Deno, from a jar and from Flux.
import { expect, test } from "vitest";
import { shamal, start } from "../../cli/shamal.ts";
import { asOnStorm, feedLauncher, packaged } from "../../deploy/jar-support.ts";
import { blocks } from "../../docs/blocks.ts";
import { cliPath, denoPath, installTools } from "../support/tools.ts";
import { startMongo, startPostgres } from "./database-servers.ts";

const ORDERS = { "orders.csv": "id,item\n1,green tea\n2,sand\n" };

async function runOnNodeAndDeno(page: string, url: string, check: () => Promise<unknown>) {
  installTools("deno");
  const files = { ...ORDERS, "t.yaml": blocks(page, "yaml")[0] };
  for (const runtime of [[denoPath, "run", "-A"], [process.execPath]]) {
    const { status, stderr } = await start([...runtime, cliPath, "run", "t.yaml", "-c", `db=${url}`], files).ended;
    expect(status, stderr).toBe(0);
    await check();
  }
}

async function startShop() {
  const server = await startPostgres();
  await server.sql(`DO $$ BEGIN ${blocks("postgresql", "sql")[0]} END $$`);
  return server;
}

test("the PostgreSQL page's topology runs", async () => {
  const { url, sql } = await startShop();
  await runOnNodeAndDeno("postgresql", url, async () =>
    expect(await sql("SELECT * FROM orders ORDER BY id")).toEqual([
      ["1", "green tea", "3.50"],
      ["2", "sand", null],
    ]),
  );
});

test("the MongoDB page's topology runs", async () => {
  const { url, db } = await startMongo();
  await db.collection("prices").insertOne({ _id: "green tea", price: 3.5 });
  await runOnNodeAndDeno("mongodb", url, async () =>
    expect(await db.collection("orders").find().toArray()).toEqual([
      { _id: "1", item: "green tea", price: 3.5 },
      { _id: "2", item: "sand", price: null },
    ]),
  );
});

test("Flux's JDBC bolts run as they are, and after shamal migrate", async () => {
  const { url, sql } = await startShop();
  const bolts = blocks("migrating", "yaml").find((block) => block.includes("JdbcInsertBolt"));
  const flux = `${bolts.replace("postgresql://db.example.com/shop", url.replace("postgres@", "")).replace("app", "postgres")}
spouts: [{ id: orders, builtin: file, options: { path: orders.csv, format: csv, fields: [id, item] } }]
streams:
  - { from: orders, to: price, grouping: { type: SHUFFLE } }
  - { from: price, to: store, grouping: { type: SHUFFLE } }`;
  const migrated = await shamal("migrate t.yaml", { "t.yaml": flux });
  expect(migrated).toMatchObject({ status: 0, stdout: expect.stringContaining("builtin: postgresql-lookup") });
  for (const yaml of [flux, migrated.stdout]) {
    const { status, stderr } = await shamal("run t.yaml", { ...ORDERS, "t.yaml": yaml });
    expect(status, stderr).toBe(0);
    expect(await sql("DELETE FROM orders RETURNING *")).toEqual([["1", "green tea", "3.50"]]);
  }
});

test("a jar for Storm carries the client libraries", async () => {
  const [postgres, mongo] = [await startPostgres(), await startMongo()];
  await postgres.sql("CREATE TABLE t (line text)");
  const yaml = `
spouts: [{ id: in, command: echo wind, lines: text, outputs: [line] }]
bolts:
  - { id: p, builtin: postgresql, options: { url: "${postgres.url}", table: t } }
  - { id: m, builtin: mongodb-upsert, options: { url: "${mongo.url}", collection: c, key: { _id: line } } }
streams: [{ from: in, to: p }, { from: in, to: m }]`;
  const resources = asOnStorm((await packaged({ "t.yaml": yaml }, "t.yaml")).jar);
  for (const launcher of ["2-p", "3-m"]) {
    const { status, stderr } = await feedLauncher(resources, launcher, "sand\n");
    expect(status, stderr).toBe(0);
  }
  expect(await postgres.sql("SELECT * FROM t")).toEqual([["sand"]]);
  expect(await mongo.db.collection("c").find().toArray()).toEqual([{ _id: "sand" }]);
});
