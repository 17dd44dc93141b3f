import type { Result } from "./run-suite.ts";
import { byLevel, explain } from "./text-report.ts";

/** XML 1.0 cannot hold these, even as references. */
const FORBIDDEN = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** An unmet optional rule is written as skipped, so that a CI server agrees with the exit status. */
export function junitReport(results: readonly Result[]): string {
  const suites = Object.entries(byLevel(results)).flatMap(([name, members]) => {
    const notPassed = members.filter(({ outcome }) => outcome !== "passed");
    const failures = notPassed.filter(isBroken).length;
    const counts = { tests: members.length, failures, errors: 0, skipped: notPassed.length - failures };
    const time = seconds(members.reduce((sum, { ms }) => sum + ms, 0));
    const cases = members.map((result) => `    ${testCase(name, result)}`);
    return [`  <testsuite${attributes({ name, ...counts, time })}>`, ...cases, "  </testsuite>"];
  });
  const head = ['<?xml version="1.0" encoding="UTF-8"?>', '<testsuites name="shamal conformance">'];
  return `${[...head, ...suites, "</testsuites>"].join("\n")}\n`;
}

function isBroken({ outcome, scenario }: Result): boolean {
  return outcome === "failed" && !scenario.optional;
}

function testCase(classname: string, result: Result): string {
  const open = `<testcase${attributes({ classname, name: result.scenario.id, time: seconds(result.ms) })}`;
  if (result.outcome === "passed") return `${open}/>`;
  if (result.outcome === "skipped") return `${open}><skipped${attributes({ message: result.reason })}/></testcase>`;
  const tag = isBroken(result) ? "failure" : "skipped";
  const details = escapeXml(explain(result.scenario, result).join("\n"));
  return `${open}><${tag}${attributes({ message: `The child ${result.problem}.` })}>${details}</${tag}></testcase>`;
}

function attributes(values: Readonly<Record<string, string | number>>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${escapeXml(String(value))}"`)
    .join("");
}

function escapeXml(text: string): string {
  return text.replace(FORBIDDEN, "\ufffd").replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function seconds(ms: number): string {
  return (ms / 1000).toFixed(3);
}
