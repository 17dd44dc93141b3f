import { expect, test } from "vitest";
import { hashFields } from "../../src/values/hash.ts";
import { partitionOf } from "../../src/values/partition.ts";

const hash = (...values) => hashFields(values, [...values.keys()]);

test("the hash is a stored format: these vectors must never change", () => {
  const values = [null, true, false, 0, 1, -1.5, Number.NaN, 2n ** 64n + 1n, "", "apple", "😀"];
  const containers = [new Uint8Array([1, 2]), [], [1, "a"], {}, { a: 1, b: [null] }];
  expect([...values, ...containers].map((value) => hash(value)).join(" ")).toMatchInlineSnapshot(
    `"1399268526 1036076968 935049851 1510359294 620796114 1233893906 1057874755 844821167 1545907135 1933207932 543154695 578289110 974882093 1859513343 594064429 172001237"`,
  );
  expect(hash("apple", 1)).toMatchInlineSnapshot(`2027048836`);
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

test("a key's partition is a stored format too", () => {
  const keys = ["be", ["be", 2], 1, null, { b: 1, a: 2 }];
  expect(keys.map((key) => partitionOf([key], [0]))).toEqual([23, 23, 834, 726, 82]);
  expect(partitionOf(["be", 2], [0, 1])).toBe(400);
});
