import { z } from "zod";
import { plural } from "../../engine/errors.ts";
import type { Value, Values } from "../../values/value.ts";
import { type BatchSpout, END } from "../contracts.ts";
import { type ReadyMadeSpout, readyMadeSpout } from "../ready-made.ts";

const options = z
  .strictObject({
    fields: z.array(z.string().min(1)).min(1).describe("The names of the fields."),
    rows: z.array(z.array(z.unknown())).describe("Each row is a list with a value for each field."),
    batchSize: z.int().min(1).default(1000).describe("The most rows in a batch."),
    cycle: z.boolean().default(false).describe("Starts again after the last row, without end."),
  })
  .superRefine(({ fields, rows }, context) => {
    const index = rows.findIndex((row) => row.length !== fields.length);
    const message = `a list of ${plural(fields.length, "value")}, for [${fields.join(", ")}]`;
    if (index >= 0) context.addIssue({ code: "custom", path: ["rows", index], input: rows[index], message });
  });

type Widened<T> = T extends string ? string : T extends number ? number : T extends boolean ? boolean : T & Value;

type FieldsOf<Names extends readonly string[], Row extends Values> = {
  readonly [At in keyof Names & `${number}` as Names[At] & string]: At extends keyof Row
    ? Widened<Row[At]>
    : Widened<Row[number]>;
};

interface FixedBatchSpout {
  <const Names extends readonly string[], const Row extends Values>(
    given: Omit<z.input<typeof options>, "fields" | "rows"> & {
      readonly fields: Names;
      readonly rows: readonly Row[];
    },
  ): BatchSpout<FieldsOf<Names, Row>>;
  /** @internal */
  readonly about: ReadyMadeSpout<typeof options>["about"];
}

/** A transactional spout of the rows that it is given. */
export const fixedBatchSpout = readyMadeSpout(
  { name: "fixed-batch", summary: "Emits the rows that it is given, in batches. Transactional.", options },
  ({ fields, rows, batchSize, cycle }): BatchSpout<unknown, readonly [start: number, end: number]> => ({
    kind: "transactional",
    fields,
    coordinator: () => ({
      plan([, last] = [0, 0]) {
        const start = cycle && last >= rows.length ? 0 : last;
        return start < rows.length ? [start, Math.min(start + batchSize, rows.length)] : END;
      },
    }),
    emitter: ({ taskIndex, taskCount }) => ({
      emit([start, end], out) {
        for (let at = start + taskIndex; at < end; at += taskCount) out.emit([...(rows[at] as Values)]);
      },
    }),
  }),
) as unknown as FixedBatchSpout;
