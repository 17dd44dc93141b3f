import fc from "fast-check";
import { expect, test } from "vitest";
import { createLogSink } from "../../src/observe/log-sink.ts";

function written(records, options = {}): string {
  let text = "";
  records.forEach(createLogSink({ ...options, write: (lines) => (text += lines) }));
  return text;
}

const withoutTime = (text: string) => text.replace(/^\d\d:\d\d:\d\d\.\d{3} /gm, "");
const anyText = fc.string({
  unit: fc.integer({ min: 0, max: 0x2070 }).map((code) => String.fromCharCode(code % 3 ? code % 160 : code)),
});

test("text is tagged by component, task and source", () => {
  const text = written([
    { level: "info", message: "started" },
    { level: "warn", message: "slow", component: "split", task: 3 },
    { level: "error", message: "Traceback:\r\n\tline 1\n", component: "split", task: 3, source: "stderr" },
  ]);
  expect(withoutTime(text).split("\n")).toEqual([
    "INFO  [shamal] started",
    "WARN  [split:3] slow",
    "ERROR [split:3 stderr] Traceback:",
    "ERROR [split:3 stderr] | \tline 1",
    "",
  ]);
});

test("records below the level are left out", () => {
  const records = ["trace", "debug", "info", "warn", "error"].map((level) => ({ level, message: "m" }));
  expect(withoutTime(written(records, { level: "warn" }))).toBe("WARN  [shamal] m\nERROR [shamal] m\n");
});

test("colours are dropped, and other terminal commands are spelt out", () => {
  const text = written([{ level: "info", message: "\x1b[1;31mred\x1b[0m \x1b[2J\rover\u202e" }]);
  expect(withoutTime(text)).toBe("INFO  [shamal] red \\u001b[2J\\u000dover\\u202e\n");
});

test("no text can put a control character or an untagged line on the terminal", () => {
  fc.assert(
    fc.property(anyText, anyText, (message, component) => {
      for (const line of written([{ level: "info", message, component }])
        .slice(0, -1)
        .split("\n")) {
        expect(withoutTime(line).replaceAll("\t", "")).toMatch(/^INFO {2}\[\P{Cc}*$/u);
      }
    }),
  );
});

test("JSON is one line, and keeps any message exactly", () => {
  fc.assert(
    fc.property(anyText, (message) => {
      const record = { level: "info", component: "split", task: 3, source: "stdout", message };
      const line = written([record], { format: "json" });
      expect(line).toMatch(/^\P{Cc}*\n$/u);
      expect(JSON.parse(line)).toEqual({ time: expect.stringMatching(/^\d{4}-.*Z$/), ...record });
    }),
  );
});
