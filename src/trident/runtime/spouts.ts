import { Turns } from "../../engine/turns.ts";
import type { Value } from "../../values/value.ts";
import { type BatchCoordinator, type BatchSpout, type CoordinatorContext, END } from "../contracts.ts";
import { admitRow } from "../rows.ts";
import { type Plans, planFor } from "./messages.ts";

/** The coordinators of all the spouts, as one. Its calls take turns. */
export class Spouts {
  readonly #definitions: ReadonlyMap<string, BatchSpout>;
  readonly #coordinators = new Map<string, BatchCoordinator>();
  readonly #turns = new Turns();
  #ended = new Set<string>();

  constructor(definitions: ReadonlyMap<string, BatchSpout>) {
    this.#definitions = definitions;
  }

  get haveEnded(): boolean {
    return this.#ended.size === this.#definitions.size;
  }

  async open(context: CoordinatorContext): Promise<void> {
    for (const [name, spout] of this.#definitions) this.#coordinators.set(name, await spout.coordinator(context));
  }

  /** `latest` has each spout's last plan. In a replay, `stored` has the plans that must be used again. */
  plan(txid: number, latest: Plans, stored: Plans | undefined): Promise<Plans> {
    const ended = this.#ended;
    return this.#turns.take(async () => {
      const plans: [string, Value][] = [];
      for (const [name, coordinator] of this.#coordinators) {
        let plan: Value | undefined | typeof END;
        if (stored && this.#repeats(name)) plan = planFor(name, stored);
        else if (!ended.has(name)) plan = await coordinator.plan(planFor(name, latest), txid);
        if (plan === END) ended.add(name);
        else if (plan !== undefined) plans.push([name, admitRow([plan])[0] as Value]);
      }
      return plans;
    });
  }

  /** The plans that a replay must use again. */
  binding(plans: Plans): Plans {
    return plans.filter(([name]) => this.#repeats(name));
  }

  /** After a failure, the input's end is ahead again. */
  rewind(): void {
    this.#ended = new Set();
  }

  success(txid: number, plans: Plans): Promise<void> {
    return this.#turns.take(async () => {
      for (const [name, plan] of plans) await this.#coordinators.get(name)?.success?.(plan, txid);
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#coordinators.values()].map(async (coordinator) => coordinator.close?.()));
  }

  #repeats(name: string): boolean {
    return this.#definitions.get(name)?.kind === "transactional";
  }
}
