import { expect, test } from "vitest";
import { obstaclesToStorm } from "../../src/storm/package/portability.ts";
import { loadFiles } from "../support/load-files.ts";

const yaml = (window, more = "", edge = "") => `spouts:
  - { id: s, command: cat, outputs: [user, at, size] }
bolts:
  - { id: w, window: { ${window} }${more} }
streams:
  - { from: s, to: w${edge} }
`;

test.each([
  [yaml("lenght: 1m"), /t.yaml:4:24: .*"window.lenght" of bolt "w" is unknown.*"length"/],
  [yaml("key: user"), /"window.length" of bolt "w" is missing. It must be given, or else a "gap"/],
  [yaml("length: 1 minute"), /"window.length" .* is "1 minute". It must be a duration with a unit/],
  [yaml("length: 0s"), /"window.length" .* is .*It must be/],
  [yaml("length: 1m, slide: 10"), /"window.slide" .* is 10. It must be a duration, as the length is/],
  [yaml("length: 1m, slide: 2m"), /"window.slide" .* no more than the length/],
  [yaml("length: 30d, slide: 1s"), /"window.slide" .* at least 1\/100,000 of the length/],
  [yaml("length: 5, time: { field: at }"), /"window.time" .* a window by count goes by arrival/],
  [yaml("gap: 1m, time: { field: at, format: yyyy-MM-dd }"), /"window.time.format" .* a pattern with a year/],
  [yaml("gap: 1m, aggregate: { n: { avg: size } }"), /"window.aggregate.n.*" .*mean/],
  [yaml("gap: 1m, key: user, aggregate: { user: count }"), /no two fields of the result share a name, as "user" does/],
  [yaml("gap: 1m, aggregate: { n: { sum: sise } }"), /t.yaml:6:5: .*needs the field "sise", which .* lacks.*"size"/],
  [yaml("gap: 1m, key: user", ", parallelism: 2"), /t.yaml:6:5: .*2 tasks.*fields grouping on \["user"\]/],
  [yaml("gap: 1m, key: usr", ", command: cat"), /t.yaml:6:5: .*needs the field "usr"/],
  [yaml("gap: 1m, key: user, join: [{ from: s }, { from: z }]"), /joins "z", which is not among its inputs/],
  [yaml("gap: 1m", ", command: cat, outputs: { late: [a] }"), /declares the stream "late", which "w-window" has too/],
])("mistake %# is refused", async (source, message) => {
  expect((await loadFiles(source)).problems).toEqual([expect.stringMatching(message)]);
});

test("a window before a function takes its inputs, its parallelism and the subscribers to `late`", async () => {
  const more = ", command: cat, parallelism: 3 }\n  - { id: log, builtin: log";
  const edges = ", grouping: { fields: [user] } }\n  - { from: w, stream: late, to: log";
  const { spec } = await loadFiles(yaml("length: 1m, key: [user, size]", more, edges));
  expect(spec.components.slice(1)).toMatchObject([
    { id: "w", parallelism: 3, inputs: [{ from: "w-window", grouping: { fields: ["user", "size"] } }] },
    { id: "log", inputs: [{ from: "w-window", stream: "late" }] },
    { id: "w-window", parallelism: 3, inputs: [{ from: "s", grouping: { fields: ["user"] } }] },
  ]);
});

test("a window is not packaged for Storm", async () => {
  const { blueprint } = await loadFiles(yaml("length: 1m"));
  expect(obstaclesToStorm(blueprint)).toMatchObject([{ message: expect.stringMatching(/bolt "w" is not portable/) }]);
});
