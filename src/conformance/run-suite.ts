import { Nursery } from "../multilang/nursery.ts";
import { play, type Stage, type Verdict } from "./play.ts";
import type { Scenario } from "./scenario.ts";

const CHILDREN_AT_ONCE = 4;

export type Result = Verdict & { readonly scenario: Scenario; readonly ms: number };

/**
 * Plays the chosen scenarios, a few at a time, and reports each in order. One is skipped if a scenario that it needs
 * has not passed, so that a single mistake is reported once and costs a single timeout.
 */
export async function runSuite(
  chosen: readonly Scenario[],
  options: Omit<Stage, "nursery">,
  onResult: (result: Result) => void = () => {},
): Promise<Result[]> {
  const stage = { ...options, nursery: new Nursery() };
  const results = new Map<string, Promise<Result>>();
  const needs = new Map(stage.suite.scenarios.map((scenario) => [scenario.id, scenario.needs]));

  async function obstacleTo(id: string): Promise<string | undefined> {
    for (const needed of needs.get(id) ?? []) {
      const result = await results.get(needed);
      if (result?.outcome === "failed") return `${needed} did not pass`;
      if (result?.outcome === "skipped") return result.reason;
      const further = result ? undefined : await obstacleTo(needed);
      if (further) return further;
    }
    return undefined;
  }

  async function attempt(scenario: Scenario): Promise<Result> {
    const reason = await obstacleTo(scenario.id);
    if (reason) return { scenario, ms: 0, outcome: "skipped", reason };
    const startMs = stage.clock.now();
    return { ...(await play(scenario, stage)), scenario, ms: stage.clock.now() - startMs };
  }

  const waiting = chosen.values();
  let reported = Promise.resolve();
  async function work(): Promise<void> {
    for (const scenario of waiting) {
      const result = attempt(scenario);
      results.set(scenario.id, result);
      reported = reported.then(() => result.then(onResult, () => {}));
      await result;
    }
  }

  try {
    await Promise.all(Array.from({ length: CHILDREN_AT_ONCE }, work));
    await reported;
    return await Promise.all(results.values());
  } finally {
    await stage.nursery.close();
  }
}

export function conforms(results: readonly Result[]): boolean {
  return results.every(({ outcome, scenario }) => outcome !== "failed" || scenario.optional);
}
