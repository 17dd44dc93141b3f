import { readFileSync } from "node:fs";
import { parse } from "yaml";
import type { Scenario, Suite } from "./scenario.ts";

const FOLDER = new URL("../../conformance/", import.meta.url);
const FORMAT_VERSION = 1;
const BATCHED = "batched/";
const ACCEPTANCE = "batched/accept";

interface Index {
  readonly handshakes: Suite["handshakes"];
  readonly files: readonly string[];
}

interface ScenarioFile {
  readonly defaults: Partial<Scenario>;
  readonly scenarios: readonly Scenario[];
}

/** The scenarios that ship in the package, each in one dialect: the plain ones, the batched, and those of state. */
export function loadSuite(): Suite {
  const { handshakes, files } = read<Index>("suite.yaml");
  const all = files
    .map(read<ScenarioFile>)
    .flatMap(({ defaults, scenarios }) => scenarios.map((scenario) => ({ ...defaults, ...scenario })))
    .flatMap(inEachDialect);
  const ids = new Set(all.map(({ id }) => id));
  const scenarios = all.map((scenario) => {
    if (scenario.dialect !== "batched") return scenario;
    const twins = scenario.needs.map((id) => BATCHED + id).filter((id) => ids.has(id) && id !== scenario.id);
    return { ...scenario, needs: [ACCEPTANCE, ...scenario.needs, ...twins] };
  });
  const rank = ({ id }: Scenario) => [BATCHED, "state/"].findIndex((group) => id.startsWith(group));
  return { handshakes, scenarios: scenarios.toSorted((a, b) => rank(a) - rank(b)) };
}

/** The names that select a scenario: its id, and each group that it lies in. */
export function namesOf({ id }: Scenario): string[] {
  return id.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"));
}

function inEachDialect(scenario: Scenario): Scenario[] {
  if (scenario.dialect !== "both") return [scenario];
  const { id, needs } = scenario;
  return [
    { ...scenario, dialect: "plain" },
    { ...scenario, dialect: "batched", id: BATCHED + id, needs: [...needs, id] },
  ];
}

function read<Content>(name: string): Content {
  const content = parse(readFileSync(new URL(name, FOLDER), "utf8"));
  if (content.version !== FORMAT_VERSION) throw new Error(`${name} has version ${content.version} of the format`);
  return content;
}
