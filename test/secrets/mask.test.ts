import { describe, expect, test } from "vitest";
import { conceal, mask, maskError, maskValue } from "../../src/secrets/mask.ts";
import { toPlain } from "../../src/values/admit.ts";
import { encodeJson, shorten } from "../../src/values/json-encode.ts";
import { parseJsonExactly } from "../../src/values/json-parse.ts";

const ODD = `it's "é" \\ a/b`;
for (const value of ["hunter2", "ter2000", "v1.key.abc", "918273", ODD, '{\r\n  "key": "k-1"\r\n}']) conceal(value);

describe("text", () => {
  test.each([
    ["a hunter2 b hunter2", "a *** b ***"],
    ["hunter2000 overlaps", "*** overlaps"],
    ["a hunter, and a hunt", "a hunter, and a hunt"],
    [JSON.stringify(ODD), '"***"'],
    [JSON.stringify(JSON.stringify(ODD)), '"\\"***\\""'],
    [encodeURIComponent(ODD), "***"],
    ['{ "key": "k-1" }', "{ *** }"],
    [shorten("12 hunter2", 9), "12 ***... (10 characters)"],
    [shorten("v1.key.abc", 6), "***.. (10 characters)"],
  ])("%s becomes %s", (text, masked) => {
    expect([mask(text), mask(masked)]).toEqual([masked, masked]);
  });
});

test("a value is masked in texts, keys, numbers and bytes, and is otherwise exact", () => {
  const value = toPlain(parseJsonExactly('[1.0,{"2":"a hunter2","1":918273,"hunter2":null}]'));
  expect(encodeJson(maskValue(value))).toBe('[1.0,{"2":"a ***","1":"***","***":null}]');
  const [secret, other] = [new TextEncoder().encode("<hunter2>"), Uint8Array.of(255, 0)];
  expect(maskValue([secret, other])).toEqual([new TextEncoder().encode("<***>"), other]);
});

test("an error is masked with its causes, circular or not", () => {
  const inner = Object.assign(new RangeError("bad hunter2"), { url: "db://hunter2" });
  const error = new Error("hunter2", { cause: new AggregateError([inner]) });
  inner.cause = error;
  maskError(error);
  expect([error.message, inner.message, inner.url]).toEqual(["***", "bad ***", "db://***"]);
  expect(inner.stack).not.toContain("hunter2");
});
