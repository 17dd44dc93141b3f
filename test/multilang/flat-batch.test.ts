import fc from "fast-check";
import { expect, test } from "vitest";
import { parseFlatBatch } from "../../src/multilang/flat-batch.ts";
import { parseJson } from "../../src/values/json-parse.ts";

const value = fc.oneof(fc.nat(), fc.stringMatching(/^[a-zé😀 ,[\]]{0,6}$/u));
const item = fc.oneof(fc.nat(), fc.tuple(fc.nat(), fc.array(value, { minLength: 1, maxLength: 3 })));
const frame = fc
  .tuple(fc.option(fc.nat(), { nil: undefined }), fc.array(item, { minLength: 1, maxLength: 4 }))
  .map(([done, items]) => JSON.stringify({ command: "batch", done, items }));

test("it reads a flat batch as the general parser does", () => {
  fc.assert(
    fc.property(frame, (text) => void expect(parseFlatBatch(text)).toEqual(parseJson(text))),
    { seed: 1 },
  );
});

test("after any edit it declines, or still agrees", () => {
  const insertion = fc.constantFrom(
    "",
    "0",
    "9".repeat(16),
    ".0",
    "e1",
    "-",
    '"',
    "\\",
    "\\n",
    "\t",
    ",",
    "[",
    "]",
    "}",
    " ",
  );
  const edited = fc.tuple(frame, fc.nat(), fc.nat(3), insertion).map(([text, at, cut, added]) => {
    const index = text.length - (at % (text.length - 15));
    return text.slice(0, index) + added + text.slice(index + cut);
  });
  const agrees = (text) => {
    const batch = parseFlatBatch(text);
    if (batch) expect([batch, batch]).toEqual([parseJson(text), JSON.parse(text)]);
  };
  fc.assert(fc.property(edited, agrees), { seed: 1, numRuns: 5000 });
});
