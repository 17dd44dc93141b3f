// How the store keeps its rows in one table of SQL. This is a stored format.
import { type DatabaseRow, ROWS_PER_PAGE, type Rows } from "../shared/database-table.ts";
import type { Caller } from "../shared/link.ts";
import type { PostgresLink } from "./connection.ts";
import { serverError } from "./errors.ts";
import { once, type Row, type Step } from "./exchange.ts";
import type { Session } from "./session.ts";
import { columnArrays } from "./values.ts";

const UNDEFINED_TABLE = "42P01";
const FOUND = "partition, id, coalesce(long_key, id), value, expires_ms";

/** A user who may not create tables can use one that is there. */
export async function createTable(session: Session, table: string): Promise<void> {
  const [[found] = []] = await session.rows(once("SELECT to_regclass($1)", `"${table}"`));
  if (found) return;
  await session.send(
    // Even with IF NOT EXISTS, one of two workers that race would fail.
    once("SELECT pg_advisory_xact_lock(hashtext($1))", table),
    once(`CREATE TABLE IF NOT EXISTS "${table}" (
      name text COLLATE "C", partition smallint, id text COLLATE "C", long_key text, value text,
      stamp double precision NOT NULL, expires_ms double precision, PRIMARY KEY (name, partition, id))`),
    once(`CREATE INDEX IF NOT EXISTS "${table}_expiries" ON "${table}" (expires_ms) WHERE expires_ms IS NOT NULL`),
  );
}

function spell({ partition, id, key, value, expiresMs }: DatabaseRow): Row {
  return [String(partition), id, key === id ? null : key, value, expiresMs === null ? null : String(expiresMs)];
}

function parse(row: Row): DatabaseRow {
  const [partition, id, key, value, expiry] = row as [string, string, string, string | null, string | null];
  return { partition: Number(partition), id, key, value, expiresMs: expiry === null ? null : Number(expiry) };
}

export function stateRows(link: PostgresLink, caller: Caller, table: string, name: string): Rows {
  const ask = (verb: string, ...steps: Step[]) =>
    link.run(`${verb} ${name} in`, caller, async (session) => (await session.send(...steps)).results[0] ?? []);
  // The order keeps two writers from a deadlock.
  const insert = `INSERT INTO "${table}" AS old (name, stamp, partition, id, long_key, value, expires_ms)
    SELECT $1, $2, * FROM unnest($3::smallint[], $4::text[], $5::text[], $6::text[], $7::float8[]) AS new (partition, id)
    ORDER BY partition, id COLLATE "C" ON CONFLICT (name, partition, id)`;
  const upsert = `WITH written AS (${insert} DO UPDATE
    SET stamp = EXCLUDED.stamp, value = EXCLUDED.value, expires_ms = EXCLUDED.expires_ms
    WHERE old.stamp <= EXCLUDED.stamp OR old.expires_ms <= $8 RETURNING 1) SELECT count(*) FROM written`;
  const clearExpired = `DELETE FROM "${table}" WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM "${table}" WHERE expires_ms <= $1 ORDER BY expires_ms LIMIT $2 FOR UPDATE SKIP LOCKED))`;
  // LIMIT keeps it one probe of the index for each key, whatever the statistics of a young table say.
  const read = `SELECT found.* FROM unnest($2::smallint[], $3::text[]) AS wanted (p, i),
    LATERAL (SELECT ${FOUND} FROM "${table}" WHERE name = $1 AND partition = p AND id = i LIMIT 1) AS found`;
  const page = `SELECT ${FOUND} FROM "${table}" WHERE name = $1 AND partition = ANY ($2)
    AND (name, partition, id) > ($1, $3, $4) ORDER BY name, partition, id LIMIT ${ROWS_PER_PAGE}`;
  return {
    async add(row) {
      await ask("open", once(`${insert} DO NOTHING`, name, "0", ...columnArrays([spell(row)], 5)));
    },
    async read(places) {
      const wanted = places.map(({ partition, id }) => [String(partition), id]);
      const unlessDropped = (error: unknown) =>
        serverError(error)?.code === UNDEFINED_TABLE ? [] : Promise.reject(error);
      return (await ask("read", once(read, name, ...columnArrays(wanted, 2))).catch(unlessDropped)).map(parse);
    },
    async write(rows, stamp) {
      const now = String(Date.now());
      const [[count] = []] = await ask(
        "write",
        once(upsert, name, String(stamp), ...columnArrays(rows.map(spell), 5), now),
        // More than a write can add.
        once(clearExpired, now, String(100 + rows.length)),
      );
      return Number(count) === rows.length;
    },
    async page(partitions, after = { partition: -1, id: "" }) {
      return (await ask("read", once(page, name, `{${partitions}}`, String(after.partition), after.id))).map(parse);
    },
  };
}
