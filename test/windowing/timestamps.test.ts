import { expect, test } from "vitest";
import { timeReader } from "../../src/windowing/timestamps.ts";

const NGINX = "%d/%b/%Y:%H:%M:%S %z";
const MOMENT = Date.UTC(2025, 2, 9, 14, 5);

test.each([
  ["iso", "2025-03-09T14:05:00Z", 0],
  ["iso", "2025-03-09 14:05", 0],
  ["iso", " 2025-03-09t19:35:00,25+05:30 ", 250],
  ["iso", "20250309T090500.123456-0500", 123],
  ["iso", "2025-03-09T14:05:60Z", 59_000],
  ["seconds", MOMENT / 1000 + 1.001, 1001],
  ["seconds", String(MOMENT / 1000), 0],
  ["milliseconds", MOMENT + 0.9, 0],
  [NGINX, "09/Mar/2025:15:05:00 +0100", 0],
  [NGINX, "09/MAR/2025:04:35:07 -0930", 7000],
  ["%H:%M%z %Y-%m-%d", "15:05+0100 2025-03-09", 0],
  ["%d-%m-%Y %H:%M%z", "09-03-2025 09:05-05:00", 0],
  ["%Y-%m-%dT%H:%M%z", "2025-03-09T14:05Z", 0],
  ["%Y%m%d%H%M", 202503091405, 0],
  ["%m/%d/%Y %I:%M %p", "03/09/2025 02:05 PM", 0],
  ["%Y-%m-%d %H:%M:%S,%f", "2025-03-09 14:05:00,250", 250],
  ["%Y-%m-%d %H:%M:%S.%f%z", "2025-03-09 15:05:00.123456789+01:00", 123],
  ["%Y-%m-%d %H:%M:%S.%f", "2025-03-09 14:05:00", 0],
  ["%d.%m.%Y %H.%M.%S.%L", "09.03.2025 14.05.00.5", 500],
  ["%Y%m%d%H%M%S%L", "20250309140500025", 25],
])("as %s, %j is read", (format, value, offsetMs) => {
  expect(timeReader(format)(value)).toBe(MOMENT + offsetMs);
});

test.each([
  ["iso", "2025-02-31T00:00:00Z"],
  ["iso", "03/09/2025"],
  ["iso", "2025-03-09T14:05:00+25:00"],
  ["iso", MOMENT],
  ["iso", null],
  ["seconds", MOMENT],
  ["seconds", ""],
  ["milliseconds", true],
  [NGINX, "31/Feb/2025:15:05:00 +0100"],
  [NGINX, "09/Mar/2025:25:05:00 +0100"],
  [NGINX, "09/Mar/2025:15:05:00"],
  ["%H:%M:%S.%f %d.%m.%Y", "14:05:00.250 31.02.2025"],
])("as %s, %j is no timestamp", (format, value) => {
  expect(timeReader(format)(value)).toBeUndefined();
});
