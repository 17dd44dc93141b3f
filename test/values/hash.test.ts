import { expect, test } from "vitest";
import { hashFields } from "../../src/values/hash.ts";

const hash = (...values) => hashFields(values, [...values.keys()]);

test("the hash is a stored format: these vectors must never change", () => {
  const values = [null, true, false, 0, 1, -1.5, Number.NaN, 2n ** 64n + 1n, "", "apple", "😀"];
  const containers = [new Uint8Array([1, 2]), [], [1, "a"], {}, { a: 1, b: [null] }];
  expect([...values, ...containers].map((value) => hash(value)).join(" ")).toMatchInlineSnapshot(
    `"2798537052 2072153937 1870099702 3020718588 1241592229 2467787812 2115749511 1689642334 3091814270 3866415864 1086309391 1156578221 1949764187 3719026687 1188128859 344002475"`,
  );
  expect(hash("apple", 1)).toMatchInlineSnapshot(`4054097673`);
});

test("numbers count by value, and key order is ignored", () => {
  expect(hash(1n)).toBe(hash(1));
  expect(hash(-0)).toBe(hash(0));
  expect(hash(2n ** 70n)).toBe(hash(2 ** 70));
  expect(hash({ a: 1, b: 2 })).toBe(hash({ b: 2, a: 1 }));
  expect(hash({ a: 1, b: 2 })).not.toBe(hash({ a: 2, b: 1 }));
  expect(hash("1")).not.toBe(hash(1));
});

test.each([
  ["multiples of 1024", (n) => n * 1024],
  ["similar strings", (n) => `user-${n}`],
])("%s spread evenly", (_name, keyOf) => {
  const counts = new Array(8).fill(0);
  for (let n = 0; n < 16_000; n++) counts[hash(keyOf(n)) % 8]++;
  for (const count of counts) expect(Math.abs(count - 2000)).toBeLessThan(200);
});
