// How a sink writes a tuple as a line.
import { z } from "zod";
import type { AnyTuple } from "../../topology/component.ts";
import type { Exact } from "../../values/value.ts";
import { exactField, jsonObjectOf, textOf } from "../shared/encode.ts";
import { delimiterOption } from "./format-options.ts";

export const writeOptions = z.strictObject({
  format: z
    .enum(["json", "text", "csv"])
    .default("json")
    .describe("An object by field name; the values with tabs between them; or a row of CSV."),
  fields: z.array(z.string().min(1)).min(1).optional().describe("The fields to write, in order. Unset: all."),
  delimiter: delimiterOption,
  header: z.boolean().default(true).describe("Begins CSV with the names of the fields."),
  escapeFormulas: z.boolean().default(true).describe("Puts `'` before text of CSV that a spreadsheet would run."),
});

export type WriteOptions = z.output<typeof writeOptions>;

export interface LineFormat {
  /** With its line end. */
  lineOf(tuple: AnyTuple): string;
  /** What each file begins with. It is known once there has been a line. */
  header(): string;
}

const ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
const FORMULA = /^[=+\-@\t\r]/;
const NUMBER = /^[-+]\d+(?:[.,]\d+)?$/;

export function lineFormat(options: WriteOptions): LineFormat {
  const { format, fields } = options;
  if (format === "csv") return csvLines(options);
  return { header: () => "", lineOf: (tuple) => `${(format === "json" ? jsonObjectOf : textLine)(tuple, fields)}\n` };
}

function textLine(tuple: AnyTuple, fields = tuple.fields): string {
  const separators = fields.length > 1 ? /[\n\r\t]/g : /[\n\r]/g;
  return fields
    .map((field) => textOf(exactField(tuple, field)).replace(separators, (found) => ESCAPES[found] as string))
    .join("\t");
}

function csvLines({ fields, delimiter, header, escapeFormulas }: WriteOptions): LineFormat {
  let columns: readonly string[] | undefined = fields;
  const cellOf = (value: Exact) => {
    const isFormula = escapeFormulas && typeof value === "string" && FORMULA.test(value) && !NUMBER.test(value);
    const text = isFormula ? `'${value}` : value === null ? "" : textOf(value);
    return /["\r\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const rowOf = (values: readonly Exact[]) => `${values.map(cellOf).join(delimiter)}\n`;
  return {
    header: () => (header && columns ? rowOf(columns) : ""),
    lineOf(tuple) {
      columns ??= tuple.fields;
      return rowOf(columns.map((field) => exactField(tuple, field)));
    },
  };
}
