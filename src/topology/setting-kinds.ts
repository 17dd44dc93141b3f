import type { Value } from "../values/value.ts";
import type { Config } from "./component.ts";
import { isPlainObject } from "./describe.ts";
import type { StoreSpec } from "./state-store.ts";

/** What a setting may be. `expected` completes the sentence "It must be ...". */
export interface Kind<T extends Value> {
  readonly expected: string;
  /** The same in JSON Schema, for editors. */
  readonly schema: object;
  accepts(value: Value): value is T;
}

function kind<T extends Value>(expected: string, schema: object, accepts: (value: Value) => boolean): Kind<T> {
  return { expected, schema, accepts: accepts as Kind<T>["accepts"] };
}

export function whole(min: number, max = Number.MAX_SAFE_INTEGER): Kind<number> {
  const range = max === Number.MAX_SAFE_INTEGER ? `${min} or more` : `from ${min} to ${max}`;
  return kind(
    `a whole number, ${range}`,
    { type: "integer", minimum: min, maximum: max },
    (value) => typeof value === "number" && Number.isInteger(value) && value >= min && value <= max,
  );
}

// Timers overflow at 2^31 milliseconds.
export const MAX_SECS = 2_000_000;
export const seconds = kind<number>(
  `a number of seconds above 0, at most ${MAX_SECS}`,
  { type: "number", exclusiveMinimum: 0, maximum: MAX_SECS },
  (value) => typeof value === "number" && value > 0 && value <= MAX_SECS,
);
export const rate = kind<number>(
  "a number from 0 to 10000",
  { type: "number", minimum: 0, maximum: 10_000 },
  (value) => typeof value === "number" && value >= 0 && value <= 10_000,
);
export const port = whole(-1, 65_535);
export const milliseconds = whole(1, MAX_SECS * 1000);
export const flag = kind<boolean>("true or false", { type: "boolean" }, (value) => typeof value === "boolean");
export const text = kind<string>(
  "text",
  { type: "string", minLength: 1 },
  (value) => typeof value === "string" && value !== "",
);
export const textMap = kind<Readonly<Record<string, string | number | boolean>>>(
  "a map of names to text",
  { type: "object", additionalProperties: { type: ["string", "number", "boolean"] } },
  (value) =>
    typeof value === "object" &&
    !Array.isArray(value) &&
    Object.values(value ?? {}).every((item) => typeof item !== "object"),
);
export const textList = kind<readonly string[]>(
  "a list of text",
  { type: "array", items: { type: "string", minLength: 1 } },
  (value) => Array.isArray(value) && value.every((item) => text.accepts(item)),
);
export const serializer = kind<string>(
  '"json" or "msgpack", or the name of a Storm serializer class for either',
  { type: "string", examples: ["json", "msgpack"] },
  (value) => typeof value === "string" && /json|msgpack|messagepack/i.test(value),
);

export const store = kind<StoreSpec>(
  'the name of a store, or a map with its "type"',
  { type: ["string", "object"], examples: ["lmdb", "memory"] },
  (value) => text.accepts(value) || (isPlainObject(value) && typeof value.type === "string"),
);

export const storeList = kind<readonly StoreSpec[]>(
  "a list of stores",
  { type: "array", items: store.schema },
  (value) => Array.isArray(value) && value.every((item) => store.accepts(item)),
);

export const mapList = kind<readonly Config[]>(
  "a list of maps",
  { type: "array", items: { type: "object" } },
  (value) => Array.isArray(value) && value.every(isPlainObject),
);

export const httpUrl = kind<string>(
  'an HTTP address, such as "http://localhost:4318"',
  { type: "string", examples: ["http://localhost:4318"] },
  (value) => typeof value === "string" && /^https?:\/\//i.test(value) && URL.canParse(value),
);
