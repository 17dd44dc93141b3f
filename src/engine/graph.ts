import type { ComponentSpec, TopologySpec } from "../topology/spec.ts";

/** The shape of a topology: what comes before what, and which edges close cycles. */
export class Graph {
  /** Each component comes after those that feed it, except over an edge that closes a cycle. */
  readonly order: readonly ComponentSpec[];
  readonly #subscribers = new Map<string, ComponentSpec[]>();
  readonly #rank: ReadonlyMap<string, number>;

  constructor({ components }: TopologySpec) {
    for (const { id } of components) this.#subscribers.set(id, []);
    for (const component of components) {
      for (const { from } of component.inputs) this.#subscribers.get(from)?.push(component);
    }
    const spouts = components.filter(({ role }) => role === "spout");
    this.order = this.#postOrder([...spouts, ...components]).reverse();
    this.#rank = new Map(this.order.map(({ id }, rank) => [id, rank]));
  }

  closesCycle(from: string, to: string): boolean {
    return (this.#rank.get(to) as number) <= (this.#rank.get(from) as number);
  }

  reachableFrom(component: ComponentSpec): ComponentSpec[] {
    return this.#postOrder([component]).filter((other) => other !== component);
  }

  #postOrder(starts: readonly ComponentSpec[]): ComponentSpec[] {
    const seen = new Set<ComponentSpec>();
    const finished: ComponentSpec[] = [];
    const visit = (component: ComponentSpec): void => {
      if (seen.has(component)) return;
      seen.add(component);
      for (const subscriber of this.#subscribers.get(component.id) ?? []) visit(subscriber);
      finished.push(component);
    };
    starts.forEach(visit);
    return finished;
  }
}
