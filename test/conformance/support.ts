import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { runSuite } from "../../src/conformance/run-suite.ts";
import { loadSuite, namesOf } from "../../src/conformance/suite.ts";
import { explain } from "../../src/conformance/text-report.ts";
import { launchOf } from "../../src/multilang/launch.ts";
import { settingsOf } from "../../src/topology/settings.ts";
import { systemClock } from "../../src/worker/system-clock.ts";

export const suite = loadSuite();

export const pathOf = (file) => fileURLToPath(new URL(`../../${file}`, import.meta.url));
export const textOf = (file) => readFileSync(pathOf(file), "utf8");
export const component = (extension) => pathOf(`conformance/components/component.${extension}`);

/** Plays the suite, or the named parts of it, against a command. */
export function check(
  command,
  { cwd = pathOf("conformance"), only = undefined, timeoutMs = 30_000, config = {} } = {},
) {
  const chosen = suite.scenarios.filter((scenario) => !only || namesOf(scenario).some((name) => only.includes(name)));
  const launch = launchOf({ command, env: {} }, cwd, settingsOf(config));
  return runSuite(chosen, { suite, launch, clock: systemClock, timeoutMs });
}

export const idsOf = (results, outcome) =>
  results.filter((result) => result.outcome === outcome).map(({ scenario }) => scenario.id);

/** The reports of the broken required rules, which a failed assertion then shows. */
export const brokenRules = (results) =>
  results
    .filter(({ outcome, scenario }) => outcome === "failed" && !scenario.optional)
    .map((result) => [result.scenario.id, ...explain(result.scenario, result)].join("\n"));

/** A client's cell for each scenario in the table of findings, by the heading of its column. */
export function documentedFindings(client) {
  const rows = textOf("docs/conformance.md")
    .split("\n")
    .map((line) => line.split("|").map((cell) => cell.trim()));
  const headAt = rows.findIndex((cells) => cells[1] === "scenario" && cells.includes(client));
  const column = rows[headAt].indexOf(client);
  const body = rows.slice(headAt + 2);
  const table = body.slice(
    0,
    body.findIndex((cells) => cells.length === 1),
  );
  return Object.fromEntries(
    table.filter((cells) => cells[column]).map((cells) => [cells[1].replaceAll("`", ""), cells[column]]),
  );
}

export const findingsOf = (results) =>
  Object.fromEntries(
    results
      .filter(({ outcome }) => outcome === "failed")
      .map(({ scenario }) => [scenario.id, scenario.optional ? "unmet" : "FAIL"]),
  );
