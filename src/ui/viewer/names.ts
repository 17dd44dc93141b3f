import { describe } from "../../topology/describe.ts";
import type { ComponentSpec } from "../../topology/spec.ts";
import { suggest } from "../../topology/suggest.ts";
import { layOutTasks } from "../../topology/task-layout.ts";
import { type Layout, type Reply, SiteError } from "../site.ts";

/** Turns the task ids in workers' answers into names. */
export class Names {
  readonly #components: ReadonlyMap<number, string>;
  readonly #workers: ReadonlyMap<number, string>;

  constructor({ spec, places }: Layout) {
    this.#components = new Map([...layOutTasks(spec)].flatMap(([id, tasks]) => tasks.map((task) => [task, id])));
    this.#workers = new Map(places.flatMap(({ name, tasks }) => tasks.map((task) => [task, name])));
  }

  componentOf(task: number): string {
    return this.#components.get(task) ?? "";
  }

  workerOf(task: number): string {
    return this.#workers.get(task) ?? "";
  }
}

export function componentIn({ name, spec }: Layout, id: string): ComponentSpec {
  const component = spec.components.find((each) => each.id === id);
  if (component) return component;
  const ids = spec.components.map((each) => each.id);
  throw new SiteError("unknown", `"${name}" has no component ${describe(id)}. ${suggest(id, ids)}`);
}

/** A sentence for each worker that gave no answer. */
export function silencesOf({ places }: Layout, replies: readonly Reply<unknown>[]): string[] {
  return places.flatMap(({ name, address }, seat) => {
    const { trouble } = replies[seat] ?? {};
    const at = address ? ` at ${address.host}:${address.port}` : "";
    return trouble === undefined ? [] : [`${name}${at} does not answer: ${trouble}.`];
  });
}

/** The answers that came. If none did, an empty result would pass for a quiet topology, so that is an error. */
export function answersOf<T>(layout: Layout, replies: readonly Reply<T>[]): T[] {
  const answers = replies.flatMap(({ answer }) => (answer === undefined ? [] : [answer]));
  if (answers.length > 0) return answers;
  throw new SiteError("unreachable", silencesOf(layout, replies).join("\n") || `"${layout.name}" has no workers yet.`);
}
