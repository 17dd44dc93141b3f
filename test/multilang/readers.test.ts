import { Buffer } from "node:buffer";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ProtocolError } from "../../src/multilang/frames.ts";
import { JsonFrameReader } from "../../src/multilang/json-reader.ts";
import { MsgpackFrameReader } from "../../src/multilang/msgpack-reader.ts";
import { encodeJson } from "../../src/values/json-encode.ts";
import { encodeMsgpack } from "../../src/values/msgpack-encode.ts";

const LIMITS = { maxBytes: 1 << 20, maxDepth: 64 };

function readAll(Reader, bytes, cuts = [], limits = LIMITS) {
  const result = { messages: [], strays: [] };
  const sink = {
    message: (message) => result.messages.push(encodeJson(message, String)),
    stray: (text) => result.strays.push(text),
  };
  const reader = new Reader(sink, limits);
  const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  try {
    for (const [index, end] of ends.entries()) {
      const chunk = Buffer.from(bytes.subarray(ends[index - 1] ?? 0, end));
      reader.push(chunk);
      chunk.fill(0);
    }
    reader.end();
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    result.error = error.message;
  }
  return result;
}

const values = fc.array(
  fc.jsonValue({ maxDepth: 2, stringUnit: "binary" }).map((value) => JSON.parse(JSON.stringify(value))),
  { maxLength: 3 },
);
const plainMessage = fc.oneof(
  values.map((tuple) => ({ command: "emit", tuple })),
  fc.constant({ command: "sync" }),
);
const batch = fc
  .array(fc.oneof(fc.nat(), fc.tuple(fc.nat(), values), plainMessage))
  .map((items) => ({ command: "batch", items }));
const print = fc.oneof(
  fc.constantFrom(
    "",
    "\n",
    "loading...",
    "end\n",
    "{",
    '{"a": 1}\n',
    "{'a': [",
    '"',
    "[1, 2]\n",
    "a, b,\n",
    "\\",
    "é€😀\r\n",
  ),
  fc.stringMatching(/^[ -~\n]{0,30}$/),
);
const cuts = fc.array(fc.nat(), { maxLength: 12 });
const jsonFrame = (message, indent = 0, eol = "\n") =>
  `${JSON.stringify(message, null, indent)}\nend\n`.replaceAll("\n", eol);

describe.each([
  [
    "JSON",
    JsonFrameReader,
    plainMessage,
    (message, style) => Buffer.from(jsonFrame(message, style % 3, style > 2 ? "\r\n" : "\n")),
  ],
  ["batched", JsonFrameReader, batch, (message) => Buffer.from(jsonFrame(message))],
  ["msgpack", MsgpackFrameReader, plainMessage, encodeMsgpack],
])("the %s reader", (_name, Reader, message, encode) => {
  const parts = fc.array(fc.tuple(print, message, fc.nat(5)), { minLength: 1, maxLength: 5 });
  const streamOf = (each) =>
    Buffer.concat(each.flatMap(([text, frame, style]) => [Buffer.from(text), encode(frame, style)]));

  test("loses no frame among prints, wherever the stream is split", () => {
    const holds = (each, where) => {
      const { messages, error } = readAll(Reader, streamOf(each), where);
      expect(error).toBeUndefined();
      expect(messages.map((text) => JSON.parse(text))).toEqual(each.map(([, frame]) => frame));
    };
    fc.assert(fc.property(parts, cuts, holds), { seed: 4, numRuns: 600 });
  });

  test("gives frames or a clear error for any bytes, the same however they are split", () => {
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 8 });
    const damaged = fc.tuple(parts, edits).map(([each, changes]) => {
      const bytes = streamOf(each);
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      return bytes;
    });
    let errors = 0;
    const holds = (bytes, where) => {
      const [whole, split] = [readAll(Reader, bytes), readAll(Reader, bytes, where)];
      expect([split.messages, split.error]).toEqual([whole.messages, whole.error]);
      if (whole.error !== undefined) expect(++errors && whole.error).toMatch(/^sent a message/);
    };
    fc.assert(fc.property(fc.oneof(damaged, fc.uint8Array({ maxLength: 200 })), cuts, holds), {
      seed: 5,
      numRuns: 1500,
    });
    expect(errors).toBeGreaterThan(10);
  });

  test("refuses a frame past the size limit before it has all arrived", () => {
    const frame = encode({ command: "emit", tuple: ["x".repeat(5000)] }, 0);
    const { error } = readAll(Reader, frame.subarray(0, 2000), [], { ...LIMITS, maxBytes: 1024 });
    expect(error).toContain("shamal.multilang.max.frame.bytes");
  });

  test("passes on endless prints that hold no frame", () => {
    const { strays, error } = readAll(Reader, Buffer.alloc(3 << 20, "."), [1 << 20, 2 << 20]);
    expect([strays.join("").length, error]).toEqual([3 << 20, undefined]);
  });
});

test.each([
  ['before\n{"command":"sync"}\nend\n', ["before"]],
  ['glued {"a": 1}{"command":"sync"}\nend\n', ['glued {"a": 1}']],
  ['{"command": "ack", "id": "9"}\n{"command":"sync"}\nend\n', ['{"command": "ack", "id": "9"}']],
  ['{"command":"sync"}\n{"from": "a thread"}\nend\n', ['{"from": "a thread"}']],
  ['{"command":"sync"} trailing\nend\nlast words', [" trailing", "last words"]],
  ['\uFEFF{"command":"sync"}\n\nend\n', []],
])("in %j the prints are told from the frame", (text, strays) => {
  expect(readAll(JsonFrameReader, Buffer.from(text))).toEqual({ messages: ['{"command":"sync"}'], strays });
});

test("a broken message is shown, with where it breaks", () => {
  const { error } = readAll(JsonFrameReader, Buffer.from('{"command":"emit","tuple":["a"b"]}\nend\n'));
  expect(error).toBe(
    'sent a message that cannot be read (expected "," or "]" at character 31): {"command":"emit","tuple":["a"b"]}',
  );
});
