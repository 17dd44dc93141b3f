import type { FieldDef } from "pg";
import { z } from "zod";
import { StartError } from "../../engine/errors.ts";
import type { HostContext } from "../../engine/hosting.ts";
import { builtin } from "../../topology/builtin.ts";
import type { AnyTuple } from "../../topology/component.ts";
import { describe } from "../../topology/describe.ts";
import { suggest } from "../../topology/suggest.ts";
import { type Exact, ValueError } from "../../values/value.ts";
import { exactValues } from "../shared/encode.ts";
import { gathering } from "../shared/gathering.ts";
import { missingOption, queryBolt } from "../shared/query-bolt.ts";
import { readStatement } from "./catalog.ts";
import { connectionOptions, openPostgres } from "./connection.ts";
import { isRefusal } from "./errors.ts";
import type { Row } from "./exchange.ts";
import { withoutRefused } from "./halving.ts";
import type { Session } from "./session.ts";
import { readerFor, rowOf } from "./values.ts";

const name = z.string().min(1);

/** @documented */
export const lookupOptions = z.strictObject({
  query: name.describe("A `SELECT`, with `$1`, `$2` and so on. Each row that it finds gives a tuple."),
  parameters: z.array(name).default([]).describe("The fields for `$1`, `$2` and so on."),
  fields: z.array(name).min(1).describe("What to emit: for each name, the input's field, or else the query's column."),
  missing: missingOption,
});

/** Adds to each tuple the rows that a query finds in PostgreSQL. */
export const postgresqlLookupBolt = builtin(
  {
    name: "postgresql-lookup",
    role: "bolt",
    summary: "Adds to each tuple the rows that a query finds in PostgreSQL.",
    options: connectionOptions.extend(lookupOptions.shape),
  },
  ({ query: sql, parameters, fields, missing, ...connection }) =>
    queryBolt(fields, async (context) => {
      const link = await openPostgres(connection, context);
      const run = <T>(use: (session: Session) => Promise<T>) => link.run("query", context, use);
      const { writers, columns } = await link.startWith(() =>
        run((session) => readStatement(session, sql, parameters)),
      );
      const ask = async (runs: readonly Row[]) => (await run((session) => session.send({ sql, runs }))).results;
      const find = gathering<Row, Row[]>((runs) => withoutRefused(runs, ask));
      const pickers = fields.map((field) => pickerOf(field, columns, context));
      return {
        async answer(tuple) {
          const found = await find(rowOf(tuple, parameters, writers));
          const rows = found.length === 0 && missing === "null" ? [[]] : found;
          return rows.map((row) => pickers.map((pick) => pick(tuple, row)));
        },
        blamesTuple: (error) => error instanceof ValueError || isRefusal(error),
        close: () => link.close(),
      };
    }),
);

function pickerOf(field: string, columns: readonly FieldDef[], context: HostContext) {
  const names = columns.map((column) => column.name);
  const place = names.includes(field)
    ? names.indexOf(field)
    : names.findIndex((each) => each.toLowerCase() === field.toLowerCase());
  const read = readerFor(columns[place]?.dataTypeID ?? 0, context.settings["shamal.value.max.depth"]);
  return (tuple: AnyTuple, row: Row): Exact => {
    const inInput = tuple.fields.indexOf(field);
    if (inInput !== -1) return exactValues(tuple)[inInput] as Exact;
    const text = row[place] ?? null;
    if (place !== -1) return text === null ? null : read(text);
    // Only a tuple shows which fields the input has. Every other would fare the same.
    const hint = suggest(field, [...tuple.fields, ...names]);
    const error = new StartError(`"fields" has ${describe(field)}, which neither the input nor the query has. ${hint}`);
    context.abort(error);
    throw error;
  };
}
