import { plural } from "../engine/errors.ts";
import { printableLines } from "../observe/terminal-text.ts";
import { shorten } from "../values/json-encode.ts";
import type { Failure } from "./play.ts";
import { conforms, type Result } from "./run-suite.ts";
import type { Scenario } from "./scenario.ts";

const SHOWN_FRAMES = 12;
const SHOWN_LENGTH = 240;

/** A line to show as the run goes. Skipped scenarios are left to the summary. */
export function progressLine({ outcome, scenario }: Result): string {
  if (outcome === "skipped") return "";
  const word = outcome === "passed" ? "ok" : scenario.optional ? "unmet" : "FAIL";
  return `${word.padEnd(6)}${scenario.id}\n`;
}

/** The failures in full, the required ones last so that they stay on the screen, and the counts. */
export function summary(results: readonly Result[]): string {
  const { required, optional } = byLevel(results);
  const reasons = results.flatMap((result) => (result.outcome === "skipped" ? [result.reason] : []));
  const skips = [...new Set(reasons)].map(
    (reason) => `${plural(reasons.filter((each) => each === reason).length, "scenario")} skipped: ${reason}.`,
  );
  const lines = [
    ...failures("Optional rules that are not met", optional),
    ...failures("Required rules that are broken", required),
    "",
    ...skips,
    `Required: ${counts(required, "failed")}. Optional: ${counts(optional, "unmet")}.`,
    ...(conforms(results) ? [] : ["To play one scenario again, add --only and its name."]),
  ];
  return `${lines.join("\n")}\n`;
}

export function byLevel(results: readonly Result[]): Record<"required" | "optional", Result[]> {
  return {
    required: results.filter(({ scenario }) => !scenario.optional),
    optional: results.filter(({ scenario }) => scenario.optional),
  };
}

/** Safe to print, whatever the child wrote. */
export function explain({ rule }: Scenario, { problem, cause, frames, stderr }: Failure): string[] {
  const omitted = frames.length - SHOWN_FRAMES;
  return [
    ...labelled("rule:   ", rule),
    ...labelled("seen:   ", `The child ${problem}.`),
    ...labelled("likely: ", cause),
    ...(omitted > 0 ? [`(${plural(omitted, "earlier frame")})`] : []),
    ...frames
      .slice(-SHOWN_FRAMES)
      .flatMap(({ from, text }) => labelled(`${from}>`.padEnd(8), shorten(text, SHOWN_LENGTH))),
    ...stderr.flatMap((line) => labelled("stderr> ", shorten(line, SHOWN_LENGTH))),
  ];
}

function labelled(label: string, text: string): string[] {
  return printableLines(text).map((line, at) => (at === 0 ? label : " ".repeat(label.length)) + line);
}

function failures(heading: string, results: readonly Result[]): string[] {
  const lines = results.flatMap((result) =>
    result.outcome === "failed"
      ? ["", result.scenario.id, ...explain(result.scenario, result).map((line) => `  ${line}`)]
      : [],
  );
  return lines.length === 0 ? [] : ["", `== ${heading} ==`, ...lines];
}

function counts(results: readonly Result[], failedWord: string): string {
  const count = (wanted: Result["outcome"]) => results.filter(({ outcome }) => outcome === wanted).length;
  const skipped = count("skipped") > 0 ? `, ${count("skipped")} skipped` : "";
  return `${count("passed")} passed, ${count("failed")} ${failedWord}${skipped}`;
}
