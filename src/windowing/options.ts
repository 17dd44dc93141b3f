import { z } from "zod";
import { duration } from "../topology/options.ts";
import { isTimeFormat } from "./timestamps.ts";

const MAX_SLIDES = 100_000;
const MAX_TOP = 10_000;
/** Ten thousand years. */
const MAX_DURATION_MS = 3e14;

const name = z.string({ error: "the name of a field" }).min(1);
const names = z
  .union([name, z.array(name)], { error: "the name of a field, or a list of them" })
  .transform((given) => [given].flat());
const span = duration.pipe(z.number().min(1, "1 ms or more").max(MAX_DURATION_MS, "under 10,000 years"));
const extent = z.union(
  [
    span.transform((ms) => ({ ms })),
    z
      .int()
      .min(1)
      .transform((count) => ({ count })),
  ],
  {
    error: 'a duration with a unit (ms, s, m, h or d), such as "30s", or a number of tuples',
  },
);

const AGGREGATES = '"count", or a map with one of sum, min, max and mean, or with top and of';
const measure = z
  .strictObject({
    sum: name.optional().describe("The field to add up."),
    min: name.optional().describe("The field whose least value is wanted."),
    max: name.optional().describe("The field whose greatest value is wanted."),
    mean: name.optional().describe("The field to average."),
    top: z.int().min(1).max(MAX_TOP).optional().describe("How many values of the field `of` to rank."),
    of: name.optional().describe("The field whose values are ranked."),
    by: name.optional().describe("The field to rank them by. Without it, they are ranked by how often they occur."),
  })
  .refine((given) => /^(sum|min|max|mean|(by,)?of,top)$/.test(Object.keys(given).sort().join()), {
    error: AGGREGATES,
    when: ({ issues }) => issues.length === 0,
  });

const time = z.strictObject({
  field: name.describe("The field that holds the timestamp."),
  format: z
    .string()
    .refine(isTimeFormat, '"iso", "seconds", "milliseconds", or a pattern with a year, such as "%Y-%m-%d %H:%M:%S"')
    .default("iso")
    .describe("iso, seconds, milliseconds, or a pattern of d3-time-format."),
  lag: duration.prefault("0s").describe("How far out of order timestamps may be."),
  idle: span.optional().describe("After this long without a tuple, an input is no longer waited for."),
  ahead: duration.optional().describe("Rejects a timestamp that is further than this ahead of the clock."),
});

const side = z.strictObject({
  from: z.string().min(1).describe("The component that this side comes from."),
  stream: z.string().min(1).optional().describe("Its stream. Default: any."),
  key: names.optional().describe("Its own names for the fields of the key."),
  time: name.optional().describe("Its own name for the field with the timestamp."),
  fields: z
    .union([z.array(name), z.record(name, name)], { error: "a list of fields, or a map from new names to fields" })
    .default([])
    .transform((given) => (Array.isArray(given) ? given.map((each) => [each, each] as const) : Object.entries(given)))
    .describe("The fields that it gives to the result."),
  optional: z.boolean().default(false).describe("Whether a result needs no tuple from it. Its fields are then null."),
});

const parts = z.strictObject({
  length: extent.optional().describe("A duration, or a number of tuples."),
  slide: extent.optional().describe("How often a window fires. Default: its length."),
  gap: span.optional().describe("For sessions, in place of a length: the silence that ends one."),
  key: names.default([]).describe("Each value of these fields has windows of its own. Default: each task has."),
  time: time.optional().describe("Goes by the tuples' timestamps. Default: by when they arrive."),
  aggregate: z
    .record(name, z.union([z.literal("count"), measure], { error: AGGREGATES }))
    .optional()
    .describe("The fields of the result, and what each holds. Default: `tuples`, with all of them."),
  join: z.array(side).min(2, "a list of two sides or more").optional().describe("The streams to join by the key."),
  bounds: z
    .array(name)
    .max(2, "a list of two names at most")
    .optional()
    .describe("The names of the result's fields for the start and the end. Default: start and end."),
});

export type WindowPlan = z.output<typeof parts>;
export type Measure = z.output<typeof measure>;
export type Side = z.output<typeof side>;

export const windowOptions = parts.superRefine(
  (plan, context) => {
    for (const [path, input, message] of conflictsIn(plan)) context.addIssue({ code: "custom", path, input, message });
  },
  { when: ({ issues }) => issues.length === 0 },
);

export function isByCount({ length }: WindowPlan): boolean {
  return length !== undefined && "count" in length;
}

/** In milliseconds or tuples. */
export function amountOf(given: NonNullable<WindowPlan["length"]>): number {
  return "count" in given ? given.count : given.ms;
}

export function boundsOf(plan: WindowPlan): readonly string[] {
  return isByCount(plan) ? [] : (plan.bounds ?? ["start", "end"]);
}

export function resultFieldsOf(plan: WindowPlan): string[] {
  const joined = plan.join?.flatMap(({ fields }) => fields.map(([as]) => as));
  return [...boundsOf(plan), ...plan.key, ...(joined ?? Object.keys(plan.aggregate ?? { tuples: 0 }))];
}

function* conflictsIn(plan: WindowPlan): Generator<[path: (string | number)[], found: unknown, expected: string]> {
  const { length, slide, gap, key, join, aggregate, bounds } = plan;
  const shown = (given: NonNullable<typeof length>) => ("count" in given ? given.count : `${given.ms}ms`);
  if (length === undefined && gap === undefined) yield [["length"], undefined, 'given, or else a "gap" for sessions'];
  if (length && gap) yield [["length"], shown(length), 'left out, since a session has a "gap" instead'];
  if (slide && gap) yield [["slide"], shown(slide), "left out, since a session does not slide"];
  if (length && slide) {
    const slides = amountOf(length) / amountOf(slide);
    const unit = isByCount(plan) ? "a number of tuples" : "a duration";
    if ("count" in length !== "count" in slide) yield [["slide"], shown(slide), `${unit}, as the length is`];
    else if (slides < 1) yield [["slide"], shown(slide), "no more than the length, or tuples would be in no window"];
    else if (slides > MAX_SLIDES) yield [["slide"], shown(slide), "at least 1/100,000 of the length"];
  }
  if (plan.time && isByCount(plan)) yield [["time"], plan.time, "left out, since a window by count goes by arrival"];
  if (bounds && isByCount(plan)) yield [["bounds"], bounds, "left out, since a window by count has none"];
  if (join && aggregate) yield [["aggregate"], aggregate, "left out of a join. Aggregate in a second window"];
  if (join && key.length === 0) yield [["key"], undefined, "given for a join: the fields that must be equal"];
  for (const [index, each] of (join ?? []).entries()) {
    if (each.key && each.key.length !== key.length)
      yield [["join", index, "key"], each.key, "as long as the window's key"];
    if (each.time && !plan.time) yield [["join", index, "time"], each.time, 'left out, or the window given a "time"'];
    const overlaps = (other: Side) =>
      other.from === each.from && (other.stream ?? each.stream) === (each.stream ?? other.stream);
    if (join?.slice(0, index).some(overlaps))
      yield [["join", index, "from"], each.from, "another stream than the other sides'"];
  }
  const fields = resultFieldsOf(plan);
  const repeat = fields.find((field, index) => fields.indexOf(field) < index);
  if (repeat !== undefined) {
    const where = join ? "join" : aggregate ? "aggregate" : "key";
    yield [[where], fields, `such that no two fields of the result share a name, as "${repeat}" does`];
  }
}
