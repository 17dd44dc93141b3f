import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { admit } from "../../src/values/admit.ts";
import { encodeJson, encodeValuesJson } from "../../src/values/json-encode.ts";
import { parseJson, parseJsonExactly } from "../../src/values/json-parse.ts";

const read = (text) => admit(parseJson(text), 256);

describe("a tuple read from JSON", () => {
  test.each([
    ["9007199254740993", 9007199254740993n],
    ["-18446744073709551616", -(2n ** 64n)],
    ["1234567890123456789012345678901234567890", 1234567890123456789012345678901234567890n],
    ["9007199254740991", 9007199254740991],
    ["1.0", 1],
    ["1e21", 1e21],
    ["1e+21", 1e21],
    ["1E-7", 1e-7],
    ["0.1000000000000000055511151231257827", 0.1],
    ["-0.0", -0],
    ["-0", -0],
    ["1e999", Number.POSITIVE_INFINITY],
    ["NaN", Number.NaN],
    ["-Infinity", Number.NEGATIVE_INFINITY],
    ['"\\ud800"', "\ud800"],
    ['{"b":1,"2":[1.0],"1":2}', { b: 1, 2: [1], 1: 2 }],
  ])("holding %s reads plainly and is written back unchanged", (text, plain) => {
    const values = read(`[${text}]`);
    expect(values[0]).toEqual(plain);
    expect(encodeValuesJson(values)).toBe(`[${text}]`);
  });

  test.each(['[{"__proto__":{"a":1}}]', '[{"__proto__":{"a":1.0}}]'])("keeps the key in %s", (text) => {
    const values = read(text);
    expect(Object.keys(values[0])).toEqual(["__proto__"]);
    expect(values[0].a).toBeUndefined();
    expect(encodeValuesJson(values)).toBe(text);
  });

  test("stays exact when one of its objects is put into another tuple", () => {
    const [document] = read('[{"price":1.0}]');
    expect(encodeValuesJson(admit(["id", document], 256))).toBe('["id",{"price":1.0}]');
  });

  test("cannot be changed where a change would be lost", () => {
    const [document] = read('[{"price":1.0}]');
    expect(() => Object.assign(document, { price: 2 })).toThrow(TypeError);
  });
});

test.each([
  ["{'a': 'it\\'s'}", { a: "it's" }],
  ["{a: b c, n: [007, 1,],}", { a: "b c", n: [7, 1] }],
  ['{"a": "tab\there"}', { a: "tab\there" }],
])("the leniency of Storm's parser is kept for %s", (text, value) => {
  expect(parseJson(text)).toEqual(value);
});

test.each(['{"a": 1', '["a]', "[1 2] 3", '{"a" 1}', "[,]"])("%s is refused with a position", (text) => {
  expect(() => parseJson(text)).toThrow(/expected .* at character \d+/);
});

test("both parsers agree with JSON.parse on any JSON", () => {
  const agree = (value, indent) => {
    const text = JSON.stringify([value], null, indent);
    const loosely = (parsed) =>
      JSON.stringify(admit(parsed, 256), (_, item) => (typeof item === "bigint" ? Number(item) : item));
    expect(loosely(parseJsonExactly(text))).toBe(JSON.stringify(JSON.parse(text)));
    expect(encodeJson(parseJson(text))).toBe(JSON.stringify([value]));
  };
  fc.assert(fc.property(fc.jsonValue({ stringUnit: "binary" }), fc.nat(2), agree), { seed: 1, numRuns: 500 });
});

describe("a tuple from TypeScript", () => {
  test.each([
    [2 ** 60, "1.152921504606847e+18"],
    [2n ** 60n, "1152921504606846976"],
    [-0, "-0.0"],
    [Number.NaN, "NaN"],
  ])("writes %s as %s", (value, text) => {
    expect(encodeValuesJson(admit([value], 256))).toBe(`[${text}]`);
  });

  test("gives a small bigint to its receiver as a number, as a child would", () => {
    expect(admit([1n], 256)).toEqual([1]);
  });

  test.each([
    [[1, { when: new Date(0) }], "values[1].when is an instance of Date"],
    [[[undefined]], "values[0][0] is undefined"],
    [[new Map()], "values[0] is an instance of Map"],
    [[() => {}], "values[0] is a function"],
    [[Symbol("s")], "values[0] is a symbol"],
  ])("is refused with the path to what it cannot hold", (values, message) => {
    expect(() => admit(values, 256)).toThrow(message);
  });

  test("is refused past the nesting limit, and when it contains itself", () => {
    expect(admit([[[1]]], 2)).toEqual([[[1]]]);
    expect(() => admit([[[[1]]]], 2)).toThrow("shamal.value.max.depth");
    const loop = {};
    loop.self = loop;
    expect(() => admit([loop], 256)).toThrow("contains itself");
  });

  test("with bytes is refused by JSON, by name", () => {
    expect(() => encodeValuesJson(admit([new Uint8Array(3)], 256))).toThrow("JSON cannot hold bytes");
  });
});
