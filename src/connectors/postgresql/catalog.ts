// What a task learns from the server as it starts, so that a mistake stops it there.
import { ExplainedError, plural } from "../../engine/errors.ts";
import { describe } from "../../topology/describe.ts";
import { suggest } from "../../topology/suggest.ts";
import { isRefusal } from "./errors.ts";
import { once, type Row } from "./exchange.ts";
import type { Session } from "./session.ts";
import { type Type, type Writer, writerFor } from "./values.ts";

export interface Column {
  readonly name: string;
  readonly quoted: string;
  /** In SQL, and with no length: a cast to `varchar(5)` would cut a value short in silence. */
  readonly typeName: string;
  /** Whether an array can hold its values one by one, with commas between. */
  readonly hasArrayType: boolean;
  readonly isGenerated: boolean;
  readonly write: Writer;
}

export interface Table {
  readonly quoted: string;
  readonly columns: readonly Column[];
}

const COLUMNS = `
SELECT attname, quote_ident(attname), format_type(atttypid, -1), typarray <> 0 AND typcategory <> 'A' AND typdelim = ',',
  attgenerated <> '' OR attidentity = 'a', atttypid
FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;

const TYPE = "SELECT typbasetype, typcategory, typelem FROM pg_type WHERE oid = $1";

async function typeOf(session: Session, oid: number): Promise<Type> {
  const [[base, category, element] = []] = await session.rows(once(TYPE, String(oid)));
  if (Number(base) > 0) return typeOf(session, Number(base));
  return { oid, element: category === "A" ? await typeOf(session, Number(element)) : undefined };
}

/** `name` is as SQL would write it. */
export async function readTable(session: Session, name: string): Promise<Table> {
  const [[quoted] = []] = await session.rows(once("SELECT to_regclass($1)", name));
  if (!quoted) throw new ExplainedError(`there is no table ${describe(name)}. Create it, or give its schema too`);
  const columnOf = async (row: Row): Promise<Column> => {
    const [name = "", quoted = "", typeName = "", hasArrayType, isGenerated, oid] = row as string[];
    const write = writerFor(await typeOf(session, Number(oid)));
    return { name, quoted, typeName, hasArrayType: hasArrayType === "t", isGenerated: isGenerated === "t", write };
  };
  return { quoted, columns: await Promise.all((await session.rows(once(COLUMNS, quoted))).map(columnOf)) };
}

/** By its exact name, or else as SQL reads one that has no quotes. */
export function findColumn({ quoted, columns }: Table, name: string): Column {
  const named = (wanted: string) => columns.find((column) => column.name === wanted);
  const found = named(name) ?? named(name.toLowerCase());
  if (found) return found;
  const names = columns.map((column) => column.name);
  throw new ExplainedError(`the table ${quoted} has no column ${describe(name)}. ${suggest(name, names)}`);
}

/** Checks a statement that is given these fields, and says how to write each and what columns come back. */
export async function readStatement(session: Session, sql: string, fields: readonly string[]) {
  const { parameterTypes, columns } = await session.send({ sql, runs: [] });
  if (parameterTypes.length !== fields.length) {
    const counts = `${plural(parameterTypes.length, "parameter")}, and is given ${plural(fields.length, "field")}`;
    throw new ExplainedError(`the statement has ${counts}. Name a field in "parameters" for each of $1, $2 and so on`);
  }
  // Planning finds what parsing does not: a missing privilege, or an ON CONFLICT that has no index.
  if (/^\s*(select|insert|update|delete|merge|with)\b/i.test(sql)) {
    const plan = once(`EXPLAIN ${sql}`, ...fields.map(() => null));
    await session.send(plan).catch((error) => isRefusal(error) || Promise.reject(error));
  }
  const types = await Promise.all(parameterTypes.map((oid) => typeOf(session, oid)));
  return { writers: types.map(writerFor), columns };
}
