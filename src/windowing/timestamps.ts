import { utcFormat, utcParse } from "d3-time-format";
import type { Value } from "../values/value.ts";

/** Whole milliseconds since 1970, or undefined if the value is no such timestamp. */
export type TimeReader = (value: Value) => number | undefined;

export const NAMED_FORMATS = {
  iso: 'ISO 8601, such as "2025-03-09T14:05:00Z"',
  seconds: "a number of seconds since 1970",
  milliseconds: "a number of milliseconds since 1970",
} as const;

/** The years 0 to 9999. Milliseconds that are read as seconds fall outside. */
const [EARLIEST_MS, LATEST_MS] = [-62_167_219_200_000, 253_402_300_799_999];
const RECENT_TEXTS = 1024;
const DECIMAL = /^\s*[+-]?\d+(\.\d+)?\s*$/;
const ISO = /^(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
/** Whatever begins as an offset does, such as the "-03" of a date. */
const OFFSET_LIKE = /[+-](?:\d\d(?::?\d\d)?)?|Z/g;
const DIRECTIVE = /%[-_0]?(.?)/g;
const FRACTION = /^(.*)([.,])%[fL](.*)$/;
const KNOWN_DIRECTIVES = "aAbBcdefgGHIjLmMpqQsSuUVwWxXyYzZ%";
const DATED_DIRECTIVES = "cgGQsxyY";

/** Whether d3-time-format knows all its directives, and one of them gives the year. */
export function isTimeFormat(format: string): boolean {
  if (Object.hasOwn(NAMED_FORMATS, format)) return true;
  const letters = Array.from(format.matchAll(DIRECTIVE), ([, letter]) => letter || "?");
  return (
    letters.every((each) => KNOWN_DIRECTIVES.includes(each)) && letters.some((each) => DATED_DIRECTIVES.includes(each))
  );
}

/** A time without an offset is in UTC. */
export function timeReader(format: string): TimeReader {
  const read = readerOf(format);
  // Text is slow to parse, and the same few seconds come again and again.
  const recent = new Map<string, number>();
  function readText(text: string): number {
    let ms = recent.get(text);
    if (ms !== undefined) return ms;
    ms = read(text);
    if (recent.size === RECENT_TEXTS) recent.clear();
    if (!Number.isNaN(ms)) recent.set(text, ms);
    return ms;
  }
  return (value) => {
    const ms = typeof value === "string" ? readText(value) : read(value);
    return ms >= EARLIEST_MS && ms <= LATEST_MS ? ms : undefined;
  };
}

/** ISO 8601 in UTC, without a fraction of zero. */
export function isoText(ms: number): string {
  return new Date(ms).toISOString().replace(".000Z", "Z");
}

function readerOf(format: string): (value: Value) => number {
  if (format === "milliseconds") return (value) => Math.floor(epochOf(value));
  // Rounded to microseconds first, since 1.001 * 1000 is just under 1001.
  if (format === "seconds") return (value) => Math.floor(Math.round(epochOf(value) * 1e6) / 1e3);
  const parse = format === "iso" ? parseIso : patternParser(format);
  return (value) => {
    if (typeof value === "string") return parse(value.trim());
    return typeof value === "number" && format !== "iso" ? parse(String(value)) : Number.NaN;
  };
}

function epochOf(value: Value): number {
  return typeof value === "number" || (typeof value === "string" && DECIMAL.test(value)) ? Number(value) : Number.NaN;
}

function parseIso(text: string): number {
  const [, year, month, day, hour = "00", minute = "00", second = "00", fraction = "", offset = "Z"] =
    ISO.exec(text) ?? [];
  // A leap second belongs to the minute that it ends.
  const ms = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second === "60" ? "59" : second}Z`);
  const isRealDay = hour === "24" || new Date(ms).getUTCDate() === Number(day);
  return isRealDay ? ms + fractionMsOf(fraction) - offsetMsOf(offset) : Number.NaN;
}

function offsetMsOf(offset: string): number {
  const digits = offset.replace(/\D/g, "");
  const [hours, minutes] = [Number(digits.slice(0, 2)), Number(digits.slice(2))];
  return hours > 23 || minutes > 59 ? Number.NaN : (offset[0] === "-" ? -1 : 1) * (hours * 60 + minutes) * 60_000;
}

/** d3 reads the digits of a fraction as a whole number, so that ".250" under "%f" would be a quarter of a millisecond. */
function patternParser(format: string): (text: string) => number {
  const [, before = "", mark, after] = FRACTION.exec(format) ?? [];
  if (mark === undefined) return wholeParser(format);
  const parse = wholeParser(before + after);
  const earlierMarks = utcFormat(before)(new Date(0)).split(mark).length - 1;
  const fractionIn = new RegExp(`^([^${mark}]*(?:[${mark}][^${mark}]*){${earlierMarks}})[${mark}](\\d+)(.*)$`);
  return (text) => {
    // Python prints no fraction when it is zero.
    const [, head = text, digits = "", tail = ""] = fractionIn.exec(text) ?? [];
    return parse(head + tail) + fractionMsOf(digits);
  };
}

function fractionMsOf(digits: string): number {
  return Number(digits.slice(0, 3).padEnd(3, "0"));
}

function wholeParser(written: string): (text: string) => number {
  // d3 spells strftime's %z as %Z.
  const format = written.replace(DIRECTIVE, (directive, letter) => (letter === "z" ? "%Z" : directive));
  const parse = utcParse(format);
  const [head = "", tail] = format.split("%Z");
  const lookalikesBefore = utcFormat(head)(new Date(0)).match(OFFSET_LIKE)?.length ?? 0;
  const print = utcFormat(format.split(/%[-_0]?[fLZ]/)[0] as string);
  const digitsOf = (text: string) => text.replace(/[^1-9]/g, "");
  return (text) => {
    const ms = parse(text)?.getTime() ?? Number.NaN;
    const offsetMs = tail === undefined ? 0 : offsetMsOf(text.match(OFFSET_LIKE)?.[lookalikesBefore] ?? "Z");
    if (Number.isNaN(offsetMs)) return Number.NaN;
    // d3 reads 31 February as a day in March, which prints with other digits.
    return digitsOf(text).startsWith(digitsOf(print(new Date(ms + offsetMs)))) ? ms : Number.NaN;
  };
}
