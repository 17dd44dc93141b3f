import { Buffer } from "node:buffer";
import { expect, test } from "vitest";
import { FrameSplitter, parseFrame } from "../../src/conformance/strict-frames.ts";

test("frames are the same wherever the stream is cut", () => {
  const stream = Buffer.from('{"a":"é end"}\nend\n{"b":\r\n1}\r\nend\r\nthe end\n{}\nend\n{"c"');
  for (let size = 1; size <= stream.length; size++) {
    const splitter = new FrameSplitter();
    const frames = [];
    for (let at = 0; at < stream.length; at += size) frames.push(...splitter.push(stream.subarray(at, at + size)));
    expect([frames.map(String), splitter.unfinished]).toEqual([
      ['{"a":"é end"}', '{"b":\r\n1}', "the end\n{}"],
      '{"c"',
    ]);
  }
});

test.for([
  ["", /twice/],
  ["{'command': 'sync'}", /by hand/],
  ['{"command":"sync"}\n{"command":"sync"}', /missing between two/],
  ['"{}"', /encoded twice/],
])("the frame %j is refused, with its likely cause", ([text, cause]) => {
  expect(() => parseFrame(Buffer.from(text))).toThrow(
    expect.objectContaining({ likelyCause: expect.stringMatching(cause) }),
  );
});
