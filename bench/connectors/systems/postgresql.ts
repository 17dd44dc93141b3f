import { deepEqual } from "node:assert/strict";
import pg from "pg";
import { topology } from "shamal";
import { postgresqlLookupBolt, postgresqlSink } from "shamal/connectors";
import { askPostgres, startPostgresIn } from "../../../scripts/database-servers.ts";
import { recordSpout } from "../components.ts";
import { batchesOf } from "../meter.ts";
import type { Comparison, System } from "../system.ts";

const LOOKUPS_AT_ONCE = 256;

function sink(title: string, key: string[] | undefined, onConflict: string): Comparison {
  return {
    title,
    records: 200_000,
    async prepare({ address, name }) {
      await askPostgres(address, `CREATE TABLE ${name} (id bigint PRIMARY KEY, "user" text, text text)`);
      await askPostgres(address, "CHECKPOINT");
    },
    topology: ({ address, name }, meter) =>
      topology(name)
        .spout("records", recordSpout(meter))
        .bolt("sink", { from: "records" }, postgresqlSink({ url: address, table: name, key })),
    async bare({ address, name, records }, meter) {
      const client = new pg.Client(address);
      await client.connect();
      const text = `INSERT INTO ${name} SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[]) ${onConflict}`;
      for (const batch of batchesOf(records, 1000)) {
        const values = (["id", "user", "text"] as const).map((field) => batch.map((record) => record[field]));
        await client.query({ name, text, values });
        for (const { id } of batch) meter.done(id);
      }
      await client.end();
    },
    async verify({ address, name, records }) {
      deepEqual(await askPostgres(address, `SELECT count(*)::int FROM ${name}`), [[records]]);
    },
  };
}

const query = (table: string) => `SELECT id AS found, country FROM ${table} WHERE id = $1`;

const lookup: Comparison = {
  title: "PostgreSQL lookup",
  records: 60_000,
  async prepare({ address, name, records }) {
    await askPostgres(address, `CREATE TABLE ${name} (id int PRIMARY KEY, country text)`);
    await askPostgres(address, `INSERT INTO ${name} SELECT generate_series(0, ${records}), 'Oman'`);
    await askPostgres(address, `VACUUM ANALYZE ${name}`);
  },
  topology({ address: url, name }, meter) {
    const options = { url, query: query(name), parameters: ["id"], fields: ["found", "country"] };
    return topology(name)
      .spout("records", recordSpout(meter))
      .bolt("lookup", { from: "records" }, postgresqlLookupBolt(options));
  },
  async bare({ address, name, records }, meter) {
    const client = new pg.Client({ connectionString: address, pipeline: true });
    await client.connect();
    for (const batch of batchesOf(records, LOOKUPS_AT_ONCE)) {
      const results = await Promise.all(batch.map(({ id }) => client.query({ name, text: query(name), values: [id] })));
      for (const { rows } of results) meter.done(rows[0].found);
    }
    await client.end();
  },
};

export default {
  tools: ["postgresql"],
  async start(folder) {
    const { url, kill } = await startPostgresIn(folder);
    return { address: url, stop: kill };
  },
  comparisons: [
    sink("PostgreSQL insert", undefined, ""),
    sink("PostgreSQL upsert", ["id"], `ON CONFLICT (id) DO UPDATE SET "user" = EXCLUDED.user, text = EXCLUDED.text`),
    lookup,
  ],
} satisfies System;
