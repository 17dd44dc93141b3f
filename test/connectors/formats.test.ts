import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CsvFormat } from "../../src/connectors/files/csv-format.ts";
import { Cutter, START } from "../../src/connectors/files/cutter.ts";
import { readOptions } from "../../src/connectors/files/format-options.ts";
import { fileSpout } from "../../src/connectors/index.ts";
import { basicBolt, topology } from "../../src/index.ts";
import { encodeValuesJson } from "../../src/values/json-encode.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { reading, running } from "./support.ts";

async function read(content, options = {}) {
  const path = join(scratchFolder({ "in put": content }), "in put");
  const run = reading(fileSpout({ path, ...options }));
  await run.ended;
  return { ...run, errors: run.errors.map(([record, error, { line }]) => [line, record, error]) };
}

const CSV = { format: "csv", fields: ["name", "city"] };
const SAMPLES = [
  ["text", {}, "été\n  two \n", [["été"], ["  two "]]],
  [
    "JSON",
    { format: "json", fields: ["a", "b"] },
    '{"a":1,"b":[2]}\n{"a":"é"}\n',
    [
      [1, [2]],
      ["é", null],
    ],
  ],
  [
    "CSV",
    CSV,
    'city,age,name\nSète,3,"Lee, ""Al"""\n,4,Bo\n',
    [
      ['Lee, "Al"', "Sète"],
      ["Bo", ""],
    ],
  ],
];
const SAVED_WITH = {
  nothing: (text) => text,
  "a byte order mark": (text) => `\uFEFF${text}`,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "no last line end": (text) => text.slice(0, -1),
  "blank lines": (text) => `\n${text.replaceAll("\n", "\n \n")}\n`,
  gzip: (text) => gzipSync(text),
  "two gzip members": (text) => Buffer.concat([gzipSync(text.slice(0, 6)), gzipSync(text.slice(6))]),
};

test.each(SAMPLES)("%s reads the same however it was saved", async (_name, options, text, rows) => {
  for (const [how, save] of Object.entries(SAVED_WITH)) {
    expect(await read(save(text), options), how).toMatchObject({ rows, errors: [] });
  }
});

test("CSV as spreadsheets save it", async () => {
  const rows = [["Al", "two\r\nlines"]];
  expect(
    (
      await read('Report\r\n;;\r\n" Name";CITY ;\r\nAl;"two\r\nlines";\r\n;;\r\n', {
        ...CSV,
        delimiter: ";",
        skipLines: 1,
      })
    ).rows,
  ).toEqual(rows);
  expect((await read('Al\t"two\r\nlines"', { ...CSV, delimiter: "\t", header: false })).rows).toEqual(rows);
});

test("spaces round the cells of CSV are dropped by trim, and draw a warning until that is set", async () => {
  const padded = "name, city\nAl , Sète\n";
  const kept = [["Al ", " Sète"]];
  expect(await read(padded, CSV)).toMatchObject({ rows: kept, logs: [expect.stringMatching(/in put has .*"trim"/)] });
  expect(await read(padded, { ...CSV, trim: false })).toMatchObject({ rows: kept, logs: [] });
  expect(await read(`${padded} " Bo",  "a,\nb" \n`, { ...CSV, trim: true })).toMatchObject({
    rows: [
      ["Al", "Sète"],
      [" Bo", "a,\nb"],
    ],
    errors: [],
    logs: [],
  });
  const tabs = await read('name\tage\tcity\n\t\t "a\nb"\n', { ...CSV, trim: true, delimiter: "\t" });
  expect(tabs.rows).toEqual([["", "a\nb"]]);
});

test("the header of a second CSV that was joined to the first is no row", async () => {
  const { rows, errors } = await read("name,city\nAl,Ely\n\uFEFFname,city\nname,Rye\n", CSV);
  expect(rows).toEqual([
    ["Al", "Ely"],
    ["name", "Rye"],
  ]);
  expect(errors).toEqual([[3, "name,city", expect.stringContaining("repeats the header")]]);
  expect((await read("name\nname\n", { ...CSV, fields: ["name"] })).rows).toEqual([["name"]]);
  expect((await read("name,city\n", { ...CSV, header: false })).rows).toEqual([["name", "city"]]);
});

test.each(['[\n  {"a": 1}\n]', '{\n  "a": 1\n}', '[{"a": 1}]'])(
  "the JSON document %j is told how to become lines",
  async (text) => {
    const { errors } = await read(text, { format: "json", fields: ["a"] });
    expect(errors[0]).toEqual([1, expect.any(String), expect.stringContaining("convert the file with jq -c")]);
  },
);

test("a bad record goes to errors with its line, and costs no other", async () => {
  const csv = await read('name,city\n"a\nb",c\n5" disk,x\nshort\n1,2,3\n"x"y,z\nok,ok\n"open,\nrest', CSV);
  expect(csv.rows).toEqual([
    ["a\nb", "c"],
    ["ok", "ok"],
  ]);
  expect(csv.errors).toEqual([
    [4, '5" disk,x', "a cell that does not begin with a quote has one inside"],
    [5, "short", "it has 1 cell, and the file has 2 columns"],
    [6, "1,2,3", "it has 3 cells, and the file has 2 columns"],
    [7, '"x"y,z', "a cell goes on after its closing quote"],
    [9, '"open,\nrest', "a quote is opened and never closed; a quoted cell makes lines 9 to 10 one record"],
  ]);
  const deep = `{"a":${"[".repeat(300)}${"]".repeat(300)}}`;
  const json = await read(`{a: 1}\n[1]\n{"A":1}\n${deep}\n{"a":2}`, { format: "json", fields: ["a"] });
  expect(json.rows).toEqual([[2]]);
  const reasons = [/not JSON/, /not a JSON object/, /none of the keys/, /nested deeper/];
  expect(json.errors.map(([, , error]) => error)).toEqual(reasons.map((reason) => expect.stringMatching(reason)));
  const text = await read(Buffer.from(`caf\xE9\n${"x".repeat(200_000)}\nok`, "latin1"), {
    maxRecordBytes: 5000,
    position: true,
  });
  expect(text.rows).toEqual([["ok", expect.stringContaining("in put"), 3]]);
  expect(text.errors).toEqual([
    [1, { base64: "Y2Fm6Q==" }, "it is not UTF-8 text"],
    [2, "x".repeat(1024), "it is longer than maxRecordBytes, 5000"],
  ]);
});

test("a quote that is never closed says how many lines it has cost, though only their start is kept", async () => {
  const { rows, errors } = await read(`name,city\n"open,\n${"a,b\n".repeat(1000)}`, { ...CSV, maxRecordBytes: 2000 });
  expect(errors).toEqual([[2, expect.any(String), expect.stringContaining("makes lines 2 to 501 one record")]]);
  expect(rows).toHaveLength(1002 - 501);
});

test.each([
  [Buffer.from("\uFEFFa\nb\n", "utf16le"), {}, "is UTF-16. Save it as UTF-8"],
  ["one\rtwo\r", {}, "ends its lines with CR alone"],
  [gzipSync("a\n".repeat(1000)).subarray(0, -9), {}, "is damaged or unfinished gzip"],
  ["name;city\n", CSV, 'has no column "name" in its header, "name;city". If ";" separates its cells'],
  ['"name";"city"\n', CSV, 'If ";" separates its cells'],
  ["Report\nname,city\n", CSV, 'set "skipLines" if a title comes first'],
  ['"name", "city"\n', CSV, 'Set "trim" to true'],
  ["name,city,name\n", CSV, 'has "name" twice'],
])("a file that cannot be read at all stops the run: %#", async (content, options, message) => {
  await expect(read(content, options)).rejects.toThrow(message);
});

test("with no reader for errors, a bad record is in the dead-letter file, or else in the log; numbers stay exact", async () => {
  const good = '{"2":1.0,"1":12345678901234567890}';
  const folder = scratchFolder({ in: `${good}\n1.0\nnope\n` });
  const seen = [];
  const built = topology("t")
    .spout("in", fileSpout({ path: join(folder, "in"), format: "json" }))
    .bolt(
      "out",
      { from: "in" },
      basicBolt({ create: () => ({ execute: ({ values }) => void seen.push(encodeValuesJson(values)) }) }),
    );
  const logged = running(built);
  await logged.ended;
  expect(seen).toEqual([`[${good}]`, "[1.0]"]);
  expect(logged.logs.at(-1)).toMatch(/line 3: it is not JSON.* It is "nope"/);
  const filed = running(built, { "shamal.dead.letter.file": join(folder, "dead") });
  await filed.ended;
  expect(filed.logs).toEqual([]);
  expect(JSON.parse(readFileSync(join(folder, "dead"), "utf8"))).toMatchObject({
    version: 1,
    values: ["nope", { line: 3 }],
  });
});

test("CSV is cut as csv-parse reads it, wherever chunks end, and reading can resume after any row", () => {
  const cell = fc.string({ unit: fc.constantFrom("a", "é", ",", '"', "\n", "\r\n") }).map((text) => `x${text}`);
  const spell = (text) => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const options = readOptions.parse({ ...CSV, header: false });
  const cut = (bytes, from, size) => {
    const format = new CsvFormat(options, undefined, () => {});
    const cutter = new Cutter(from, 1000, format.continues);
    const cuts = [];
    for (let at = from.offset; at < bytes.length; at += size) cuts.push(...cutter.push(bytes.subarray(at, at + size)));
    return [...cuts, ...cutter.end()].map((each) => ({ ...each, cells: format.decode(each.bytes.toString()) }));
  };
  fc.assert(
    fc.property(fc.array(fc.tuple(cell, cell)), fc.integer({ min: 1, max: 9 }), (rows, size) => {
      const bytes = Buffer.from(rows.map((row) => row.map(spell).join()).join("\r\n"));
      const cuts = cut(bytes, START, size);
      expect(cuts.map(({ cells }) => cells)).toEqual(parse(bytes));
      for (const [index, each] of cuts.entries()) expect(cut(bytes, each, size)).toEqual(cuts.slice(index + 1));
    }),
    { seed: 1 },
  );
});
