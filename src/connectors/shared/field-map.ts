import { z } from "zod";

/** Names in a database, each with the field of the tuple that gives its value. */
export type FieldMap = readonly (readonly [name: string, field: string])[];

const name = z.string().min(1);

/** A list if the names are those of the fields, or else a map. */
export const fieldMapOption = z
  .union([z.array(name), z.record(name, name)], { error: "a list of fields, or a map from names to fields" })
  .refine((given) => Object.keys(given).length > 0, "not empty")
  .transform((given): FieldMap => (Array.isArray(given) ? given.map((each) => [each, each]) : Object.entries(given)));
