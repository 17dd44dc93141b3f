import { ExplainedError } from "../../engine/errors.ts";
import { describe } from "../../topology/describe.ts";
import type { FieldMap } from "../shared/field-map.ts";
import { type Column, findColumn, readStatement, readTable, type Table } from "./catalog.ts";
import { serverError } from "./errors.ts";
import { once, type Row, type Step } from "./exchange.ts";
import type { Session } from "./session.ts";
import type { SinkOptions } from "./sink.ts";
import { columnArrays, type Writer } from "./values.ts";

const NO_INDEX_FOR_CONFLICT = "42P10";

/** How a sink writes. A row has a value for each of `fields`. */
export interface WritePlan {
  readonly fields: readonly string[];
  readonly writers: readonly Writer[];
  stepFor(rows: readonly Row[]): Step;
}

export async function planWrites(session: Session, options: SinkOptions): Promise<WritePlan> {
  const table = options.table === undefined ? undefined : await readTable(session, options.table);
  const given = (table?.columns ?? []).filter(({ isGenerated }) => !isGenerated || options.statement);
  const mapped = options.columns ?? given.map(({ name }) => [name, name] as const);
  const { statement: sql, parameters: fields = mapped.map(([, field]) => field) } = options;
  if (sql === undefined) return planInsert(session, table as Table, mapped, options);
  const { writers } = await readStatement(session, sql, fields);
  return { fields, writers, stepFor: (runs) => ({ sql, runs }) };
}

async function planInsert(session: Session, table: Table, mapped: FieldMap, options: SinkOptions): Promise<WritePlan> {
  const columns = mapped.map(([name]) => findColumn(table, name));
  const key = (options.key ?? []).map((name) => findColumn(table, name));
  const unwritten = key.find((column) => !columns.includes(column));
  if (unwritten) throw new ExplainedError(`the key ${describe(unwritten.name)} is not written. Add it to "columns"`);
  const updated = options.onConflict === "ignore" ? [] : columns.filter((column) => !key.includes(column));
  const places = key.map((column) => columns.indexOf(column));
  const sql = insertInto(table, columns) + (key.length > 0 ? onConflict(key, places, updated) : "");
  const fields = mapped.map(([, field]) => field);
  await readStatement(session, sql, fields).catch((error) => {
    if (serverError(error)?.code !== NO_INDEX_FOR_CONFLICT) throw error;
    const fix = `CREATE UNIQUE INDEX ON ${table.quoted} (${listed(key)})`;
    throw new ExplainedError(`the table ${table.quoted} has no unique index on just its "key". Run: ${fix}`);
  });
  const arranged = (rows: readonly Row[]) =>
    key.length > 0 && updated.length > 0 ? lastOfEachKey(rows, places) : rows;
  const stepFor = (rows: readonly Row[]) => once(sql, ...columnArrays(arranged(rows), columns.length));
  return { fields, writers: columns.map(({ write }) => write), stepFor };
}

const listed = (columns: readonly Column[]) => columns.map(({ quoted }) => quoted).join(", ");

function insertInto(table: Table, columns: readonly Column[]): string {
  const arrays = columns.map((each, index) => `$${index + 1}::${each.hasArrayType ? each.typeName : "text"}[]`);
  // `unnest` in a select list keeps a composite value whole, and needs no copy of the batch.
  const values = columns.map(({ typeName }, index) => `unnest(${arrays[index]})::${typeName}`);
  return `INSERT INTO ${table.quoted} (${listed(columns)}) SELECT ${values.join(", ")}`;
}

/** Tasks lock rows in the order of their keys, so that they do not deadlock. Of a key that is ignored, the first row wins. */
function onConflict(key: readonly Column[], places: readonly number[], updated: readonly Column[]): string {
  const changes = updated.map(({ quoted }) => `${quoted} = EXCLUDED.${quoted}`).join(", ");
  if (changes) return ` ON CONFLICT (${listed(key)}) DO UPDATE SET ${changes}`;
  const order = `${places.map((place) => place + 1)}, generate_subscripts($1, 1)`;
  return ` ORDER BY ${order} ON CONFLICT (${listed(key)}) DO NOTHING`;
}

/** In the order of their keys. One statement cannot update a row twice. */
function lastOfEachKey(rows: readonly Row[], places: readonly number[]): Row[] {
  const [byKey, keyless] = [new Map<string, Row>(), [] as Row[]];
  for (const row of rows) {
    const key = keyOf(row, places);
    if (key === null) keyless.push(row);
    else byKey.set(key, row);
  }
  const keys = [...byKey.keys()].sort();
  return [...keys.map((key) => byKey.get(key) as Row), ...keyless];
}

/** Null if any part is, since no null equals another. */
function keyOf(row: Row, places: readonly number[]): string | null {
  if (places.length === 1) return row[places[0] as number] ?? null;
  const parts = places.map((place) => row[place]);
  return parts.includes(null) ? null : parts.join("\0");
}
