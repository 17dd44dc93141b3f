import { expect, test } from "vitest";
import { exactOf } from "../../../src/storm/yaml/node.ts";
import { parseYaml } from "../../../src/storm/yaml/parse.ts";
import { encodeJson } from "../../../src/values/json-encode.ts";

function asJson(text: string, warnings = []): string {
  return encodeJson(
    exactOf(parseYaml({ text, locate: () => ({ file: "t.yaml", line: 1 }), filled: () => [] }, warnings)),
  );
}

test.each(["1.0", "1.50", "1e21", "-0.0", "1234567890123456789012345678901234567890", "0.1234567890123456789012"])(
  "%s keeps its spelling",
  (number) => {
    expect(asJson(number)).toBe(number);
  },
);

test.each([
  ["[yes, Off, y, n, ~]", '[true,false,"y","n",null]'],
  ["[0x10, 010, 1_000, +5, 1:30]", "[16,8,1000,5,90]"],
  ["[.5, 1., +2.0, .inf, .nan]", "[0.5,1.0,2.0,Infinity,NaN]"],
  ["[., e5, 2024-01-31, '1']", '[".","e5","2024-01-31","1"]'],
  ["{2: a, 1: b, on: c, __proto__: d}", '{"2":"a","1":"b","on":"c","__proto__":"d"}'],
  ["[&a {x: 1, y: 1}, &b {y: 2, z: 2}, {x: 3, <<: [*a, *b]}]", '[{"x":1,"y":1},{"y":2,"z":2},{"x":3,"y":1,"z":2}]'],
  ['{"<<": 1, empty}', '{"<<":1,"empty":null}'],
])("%s is read as Storm reads it", (yaml, json) => {
  expect(asJson(yaml)).toBe(json);
});

test("a repeated key takes its last value, with a warning", () => {
  const warnings = [];
  expect(asJson("{a: 1, a: 2}", warnings)).toBe('{"a":2}');
  expect(warnings).toHaveLength(1);
});

test.each([
  ["a: “x y”", "curly quote"],
  ["a: [‘x’]", "curly quote"],
  ["a: 1\n\u00A0b: 2", "no-break"],
  ["a: x\u200B", "special space"],
  ["- a\n - b", "begins no item"],
  ["{command: cut -d, -f1}", "a comma ends a value"],
  ["{a:1}", 'space after the colon of "a"'],
])("%j is valid, and draws a warning", (yaml, message) => {
  const warnings = [];
  asJson(yaml, warnings);
  expect(warnings.map((each) => each.message)).toEqual([expect.stringContaining(message)]);
});

test("the same draws none where it is plainly meant", () => {
  const warnings = [];
  asJson('a: "“x”"\nb: north\u00A0wind\nc: run\n  --fast\nd: {e: , f: "1,000"}\ng: |\n  x\n  - y\nh:', warnings);
  expect(warnings).toEqual([]);
});

test.each([
  ["```yaml\na: 1\n```", "fence of Markdown"],
  ["a: 1\n b: 2", "next line is indented further"],
  [' a: 1\nb: ["x"]', "indented less than the first key"],
  ["a: echo b: c", 'quotes round a value that holds ": "'],
  ["a: 1\nb:2\nc: 3", "space after the colon"],
  ["a: 1\nb=2", "space after the colon"],
  ['a: "\\d+"', "use single quotes"],
])("the syntax error in %j comes with its fix", (yaml, fix) => {
  expect(() => asJson(yaml)).toThrow(fix);
});

const chain = (link: (previous: string) => string) =>
  ["a0: &a0 x", ...Array.from({ length: 80 }, (_, n) => `a${n + 1}: &a${n + 1} ${link(`*a${n}`)}`)].join("\n");

test.each([
  ["beyond the limit of 16 MiB", chain((previous) => `[${previous}, ${previous}, ${previous}]`)],
  ["deeper than the limit of 64", chain((previous) => `[${previous}]`)],
  ["deeper than the limit of 64", `${"[".repeat(100)}${"]".repeat(100)}`],
  ["deeper than the limit of 64", `${"[".repeat(20_000)}${"]".repeat(20_000)}`],
  ["has no anchor", "a: &a [*a]"],
  ['"!!java.net.URL" is not supported', "a: !!java.net.URL [x]"],
  ["a key must be text", "{[a]: b}"],
  ["merges a map", "{<<: 1}"],
])("refuses with: %s", (message, yaml) => {
  expect(() => asJson(yaml)).toThrow(message);
});
