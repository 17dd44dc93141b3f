import { Buffer } from "node:buffer";
import fc from "fast-check";
import { Packr } from "msgpackr";
import { expect, test } from "vitest";
import { admit } from "../../src/values/admit.ts";
import { encodeJson } from "../../src/values/json-encode.ts";
import { parseJson } from "../../src/values/json-parse.ts";
import { decodeMsgpack } from "../../src/values/msgpack-decode.ts";
import { encodeMsgpack } from "../../src/values/msgpack-encode.ts";

const peer = new Packr({ useRecords: false, variableMapSize: true, int64AsType: "auto" });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, false),
    fc.integer(),
    fc.double({ noInteger: true }),
    fc.bigInt({ min: 2n ** 54n, max: 2n ** 64n - 1n }),
    fc.bigInt({ min: -(2n ** 63n), max: -(2n ** 54n) }),
    fc.string({ unit: "binary", maxLength: 300, size: "max" }),
    fc.uint8Array(),
    fc.array(tie("value"), { maxLength: 18, size: "max" }),
    fc.dictionary(fc.stringMatching(/^[a-z]{1,5}$/), tie("value"), { noNullPrototype: true }),
  ),
}));
const text = (exact) => encodeJson(admit(exact, 256), (bytes) => `<${[...bytes]}>`);

test("msgpackr reads what we write, and we read what it writes", () => {
  const agree = (item) => {
    expect(text(peer.unpack(encodeMsgpack([item])))).toBe(text([item]));
    expect(text(decodeMsgpack(Buffer.from(peer.pack([item])), 256))).toBe(text([item]));
  };
  fc.assert(fc.property(value, agree), { seed: 1, numRuns: 300 });
});

test("what msgpackr would alter comes through", () => {
  const json = '[1.0,1,-0.0,NaN,18446744073709551615,{"b":1,"2":2,"1":3},{"__proto__":[2.0]}]';
  expect(encodeJson(decodeMsgpack(encodeMsgpack(parseJson(json)), 256))).toBe(json);
});

test.each([
  [2n ** 64n, "needs more than 64 bits"],
  ["\ud800", "lone surrogate"],
])("what the format cannot hold is refused", (item, message) => {
  expect(() => encodeMsgpack([item])).toThrow(message);
});
