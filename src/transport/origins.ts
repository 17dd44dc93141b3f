import type { Origin } from "../engine/tuple.ts";
import type { ComponentSpec, TopologySpec } from "../topology/spec.ts";
import { layOutTasks } from "../topology/task-layout.ts";

/** Names a tuple's origin by two numbers, which every worker reads alike from the spec. */
export class Origins {
  readonly #components = new Map<number, ComponentSpec>();
  readonly #known = new Map<number, Origin[]>();

  constructor(spec: TopologySpec) {
    const layout = layOutTasks(spec);
    for (const component of spec.components) {
      for (const task of layout.get(component.id) ?? []) this.#components.set(task, component);
    }
  }

  streamIndexOf({ task, stream }: Origin): number {
    return (this.#components.get(task) as ComponentSpec).streams.findIndex(({ id }) => id === stream);
  }

  /** The same object each time, since writers to children batch by it. */
  at(task: number, streamIndex: number): Origin {
    let origins = this.#known.get(task);
    if (!origins) {
      const { id: component, streams } = this.#components.get(task) as ComponentSpec;
      origins = streams.map(({ id, fields }) => ({ component, stream: id, task, fields }));
      this.#known.set(task, origins);
    }
    return origins[streamIndex] as Origin;
  }

  nameOf(task: number): string {
    return `${this.#components.get(task)?.id} (task ${task})`;
  }
}
