import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { frame, readFrames } from "../../src/thrift/frames.ts";
import { decodeMessage, encodeMessage } from "../../src/thrift/message.ts";
import { optional, required, struct, union } from "../../src/thrift/struct.ts";
import {
  binary,
  bool,
  decode,
  double,
  encode,
  enumeration,
  i32,
  i64,
  list,
  map,
  string,
} from "../../src/thrift/types.ts";
import { ThriftError } from "../../src/thrift/wire.ts";

const hex = (text: string) => Buffer.from(text.replaceAll(" ", ""), "hex");

const Empty = struct("Empty", {});
const Key = struct("Key", { id: required(1, string) });
const Choice = union("Choice", { none: optional(1, Empty), bytes: optional(2, binary) });
const Whole = struct("Whole", {
  flag: required(1, bool),
  small: required(2, i32),
  large: optional(3, i64),
  ratios: optional(4, list(list(double))),
  choices: required(5, map(Key, Choice)),
  colour: optional(513, enumeration("Colour", { RED: 0, BLUE: 7 })),
});

const choices = fc.oneof(fc.constant({ none: {} }), fc.record({ bytes: fc.uint8Array() }));
const wholes = fc.record(
  {
    flag: fc.boolean(),
    small: fc.integer(),
    large: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
    ratios: fc.array(fc.array(fc.double())),
    choices: fc.array(fc.tuple(fc.record({ id: fc.string({ unit: "binary" }) }), choices)).map((all) => new Map(all)),
    colour: fc.constantFrom("RED", "BLUE"),
  },
  { requiredKeys: ["flag", "small", "choices"] },
);

describe("values", () => {
  test("have the bytes that the protocol lays down", () => {
    const value = { flag: true, small: -2, choices: new Map([[{ id: "é" }, { none: {} }]]), colour: "BLUE" };
    const bytes = "02 0001 01  08 0002 fffffffe  0d 0005 0c0c 00000001 0b 0001 00000002 c3a9 00 0c 0001 00 00";
    expect(encode(Whole, value)).toEqual(hex(`${bytes}  08 0201 00000007  00`));
  });

  test("come back as they went", () => {
    fc.assert(fc.property(wholes, (value) => void expect(decode(Whole, encode(Whole, value))).toEqual(value)));
  });

  test("lose only the fields that a reader does not know, or knows as another type", () => {
    const Older = struct("Older", { small: required(2, i32), flag: optional(1, string) });
    fc.assert(
      fc.property(wholes, (value) => void expect(decode(Older, encode(Whole, value))).toEqual({ small: value.small })),
    );
    const undeclarable = `03 0001 07  06 0002 0007  0e 0003 08 00000001 00000007  10 0004 ${"ab".repeat(16)}  00`;
    expect(decode(Empty, hex(undeclarable))).toEqual({});
  });

  test.each([
    [Key, {}, "Key lacks its required field id"],
    [Choice, {}, "Choice must have one known field set, and has 0"],
    [Choice, { none: {}, bytes: hex("") }, "and has 2"],
    [i32, 2 ** 31, "2147483648 is not a whole number of 32 bits"],
    [i32, 1.5, "1.5 is not a whole number"],
    [i64, 2n ** 63n, "of 64 bits"],
  ])("that break their declaration are not written: %#", (type, value, message) => {
    expect(() => encode(type, value)).toThrow(message);
  });
});

describe("bad bytes", () => {
  test.each([
    ["Key lacks its required field id", Key, "00"],
    ["Choice must have one known field set, and has 0", Choice, "02 0009 01 00"],
    ["2147483647 more bytes are needed, and 1 remain", list(Empty), "0c 7fffffff 00"],
    ["2147483647 more bytes are needed, and 0 remain", Empty, "0d 0001 0202 7fffffff"],
    ["a length is negative: -1", string, "ffffffff"],
    ["a container holds type 2, not type 8", list(i32), "02 00000001 00000000"],
    ["there is no type 99", Empty, "63 0001 00"],
    ["there is no type 0", Empty, "0f 0001 00 00000001 00"],
    ["Colour has no member 3", enumeration("Colour", { RED: 0 }), "00000003"],
    ["1 bytes follow the end", Empty, "00 00"],
    ["nested more than 64 deep", Empty, "0c 0001".repeat(100_000)],
    ["nested more than 64 deep", Empty, `0f 0001 ${"0f 00000001".repeat(100_000)}`],
  ])("are refused: %s", (message, type, bytes) => {
    expect(() => decode(type, hex(bytes))).toThrow(message);
  });

  test("are refused when a value is cut short anywhere", () => {
    fc.assert(
      fc.property(wholes, fc.nat(), (value, cut) => {
        const bytes = encode(Whole, value);
        expect(() => decode(Whole, bytes.subarray(0, cut % bytes.length))).toThrow(ThriftError);
      }),
    );
  });

  test("never raise anything but a ThriftError", () => {
    const damaged = fc
      .tuple(wholes, fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1 }))
      .map(([value, hits]) => {
        const bytes = encodeMessage({ method: "m", kind: "call", sequence: 1 }, Whole, value);
        for (const [at, byte] of hits) bytes[at % bytes.length] = byte;
        return bytes;
      });
    const survives = (bytes) => {
      try {
        return decode(Whole, decodeMessage(bytes).body) !== undefined;
      } catch (error) {
        return error instanceof ThriftError;
      }
    };
    fc.assert(fc.property(fc.oneof(damaged, fc.uint8Array()), survives), { numRuns: 2000 });
  });
});

test("a message's header is written with a version, and read with or without", () => {
  const header = { method: "go", kind: "reply", sequence: 7 };
  const versioned = hex("80010002 00000002 676f 00000007 00");
  expect(encodeMessage(header, Empty, {})).toEqual(versioned);
  for (const bytes of [versioned, hex("00000002 676f 02 00000007 00")]) {
    expect(decodeMessage(bytes)).toEqual({ ...header, body: hex("00") });
  }
  expect(() => decodeMessage(hex("82210102 676f 00"))).toThrow("not in the binary protocol");
});

describe("frames", () => {
  async function framesOf(chunks, maxBytes) {
    const found = [];
    for await (const message of readFrames(chunks, maxBytes)) found.push(new Uint8Array(message));
    return found;
  }

  test("are found however the stream is cut", async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.uint8Array({ maxLength: 20 })),
        fc.integer({ min: 1, max: 40 }),
        async (all, step) => {
          const stream = Buffer.concat(all.map(frame));
          const chunks = [];
          for (let at = 0; at < stream.length; at += step) chunks.push(stream.subarray(at, at + step));
          expect(await framesOf(chunks, 20)).toEqual(all);
        },
      ),
    );
  });

  test.each(["00000015", "ffffffff"])("are refused by their length alone: %s", async (prefix) => {
    await expect(framesOf([hex(prefix)], 20)).rejects.toThrow("the limit is 20");
  });
});
