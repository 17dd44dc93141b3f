import type { Blueprint } from "./blueprint.ts";
import { checkComponents } from "./checks/components.ts";
import { checkConfig, warnOfConfig } from "./checks/config.ts";
import { checkDeadLetters } from "./checks/dead-letters.ts";
import type { Findings } from "./checks/finding.ts";
import { checkConsumers, checkHooks } from "./checks/hooks.ts";
import { checkInputs } from "./checks/inputs.ts";
import { checkKeyedState } from "./checks/keyed-state.ts";
import { checkStdin } from "./checks/local-input.ts";
import { checkNeeds } from "./checks/needs.ts";
import { checkSecrets, warnOfEmbeddedSecrets } from "./checks/secrets.ts";
import { checkTaskCount, checkWhole, warnOfIdleBolts } from "./checks/whole.ts";
import { inReadingOrder, type Problem } from "./problem.ts";

type Check = (blueprint: Blueprint) => Findings;

/** Everything that keeps a topology from running, with what its front end found. */
export function validate(blueprint: Blueprint): Problem[] {
  const checks = [
    checkWhole,
    checkComponents,
    checkInputs,
    checkConfig,
    checkHooks,
    checkConsumers,
    checkSecrets,
    checkDeadLetters,
    checkKeyedState,
    checkStdin,
    checkNeeds,
    checkTaskCount,
  ];
  return inReadingOrder([...blueprint.problems, ...runChecks(checks, blueprint)]);
}

/** What is legal, but probably not meant. */
export function warningsOf(blueprint: Blueprint): Problem[] {
  const checks = [warnOfConfig, warnOfEmbeddedSecrets, warnOfIdleBolts];
  return inReadingOrder([...(blueprint.warnings ?? []), ...runChecks(checks, blueprint)]);
}

function runChecks(checks: readonly Check[], blueprint: Blueprint): Problem[] {
  const findings = checks.flatMap((check) => [...check(blueprint)]);
  return findings.map(({ path, message }) => ({ message, location: blueprint.locate(path) }));
}
