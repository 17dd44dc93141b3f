import { expect, test } from "vitest";
import { parseConfigEntry } from "../../src/cli/arguments.ts";
import { encodeJson } from "../../src/values/json-encode.ts";

test.each([
  ["1.0", "1.0"],
  ["18446744073709551616", "18446744073709551616"],
  ['{"a": [true, null]}', '{"a":[true,null]}'],
  ['"5"', '"5"'],
  ["007", '"007"'],
  ["[a, b]", '"[a, b]"'],
  ["NaN", '"NaN"'],
  ["a=b", '"a=b"'],
  ["", '""'],
])("-c key=%s is %s", (text, json) => {
  expect(encodeJson(parseConfigEntry(`key=${text}`).key)).toBe(json);
});
