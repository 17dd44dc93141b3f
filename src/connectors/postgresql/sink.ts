import { z } from "zod";
import { builtin } from "../../topology/builtin.ts";
import { batchedSink } from "../shared/batched-sink.ts";
import { fieldMapOption } from "../shared/field-map.ts";
import { committingOnce } from "./commit-once.ts";
import { connectionOptions, openPostgres } from "./connection.ts";
import { isTimeout } from "./errors.ts";
import type { Row } from "./exchange.ts";
import { TooMany, withoutRefused } from "./halving.ts";
import type { Session } from "./session.ts";
import { rowOf } from "./values.ts";
import { planWrites } from "./write-plan.ts";

const SLOW_BATCH = "a batch took longer than queryTimeout, so it is written in halves. Lower batchSize, or raise that";

const name = z.string().min(1);

export const sinkOptions = z.strictObject({
  table: name.optional().describe("As SQL would write it, such as `orders` or `shop.orders`. It must exist."),
  columns: fieldMapOption
    .optional()
    .describe(
      "The fields to write, or a map from columns to fields. Unset: each column that is not generated, even if it has a default.",
    ),
  key: z.array(name).min(1).optional().describe("The columns of a unique index. It makes the insert an upsert."),
  onConflict: z.enum(["update", "ignore"]).optional().describe("If a row has the `key` already. Unset: `update`."),
  statement: name.optional().describe("SQL to run for each tuple in place of the insert, with `$1`, `$2` and so on."),
  parameters: z.array(name).optional().describe("The fields for `statement`. Unset: one for each column of `table`."),
  batchSize: z.int().min(1).default(1000).describe("The most tuples in one transaction."),
});

export type SinkOptions = z.output<typeof sinkOptions>;

const options = connectionOptions.extend(sinkOptions.shape).superRefine((given, context) => {
  const refuse = (key: keyof SinkOptions, message: string) =>
    context.addIssue({ code: "custom", path: [key], input: given[key], message });
  const hasStatement = given.statement !== undefined;
  if (!hasStatement && given.table === undefined) refuse("table", 'the name of a table, unless there is a "statement"');
  if (!hasStatement && given.parameters) refuse("parameters", 'left out, since there is no "statement"');
  if (given.onConflict && !given.key) refuse("onConflict", 'left out, since there is no "key"');
  for (const key of ["columns", "key"] as const)
    if (hasStatement && given[key]) refuse(key, 'left out, since there is a "statement"');
});

/** Inserts or upserts each tuple as a row in PostgreSQL. */
export const postgresqlSink = builtin(
  { name: "postgresql", role: "bolt", summary: "Inserts or upserts each tuple as a row in PostgreSQL.", options },
  (options) =>
    batchedSink<Row>({
      batchSize: options.batchSize,
      async open(context) {
        const link = await openPostgres(options, context);
        const run = <T>(use: (session: Session) => Promise<T>) => link.run("write to", context, use);
        const plan = await link.startWith(() => run((session) => planWrites(session, options)));
        const fix = options.statement ? "" : ' Name the fields to write in "columns".';
        async function commit(rows: readonly Row[]): Promise<undefined[]> {
          const step = plan.stepFor(rows);
          // An upsert is safe to repeat.
          const send = options.key ? (session: Session): Promise<unknown> => session.send(step) : committingOnce(step);
          await run((session) =>
            send(session).catch((error) => {
              if (rows.length === 1 || !isTimeout(error)) throw error;
              context.log.warnOnce("slow batch", SLOW_BATCH);
              throw new TooMany(SLOW_BATCH);
            }),
          );
          return rows.map(() => undefined);
        }
        return {
          encode: (tuple) => rowOf(tuple, plan.fields, plan.writers, fix),
          write: (rows) => withoutRefused(rows, commit),
          close: () => link.close(),
        };
      },
    }),
);
