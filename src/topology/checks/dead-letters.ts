import type { Blueprint } from "../blueprint.ts";
import { describe, nameOf } from "../describe.ts";
import { suggest } from "../suggest.ts";
import { type Findings, isName } from "./finding.ts";

const KEY = "shamal.dead.letter.stream";

/** A dead-letter route is first used when a child is already crashing, which is too late to find it broken. */
export function* checkDeadLetters({ spec, unreadable }: Blueprint): Findings {
  for (const [index, component] of spec.components.entries()) {
    const isOwn = Object.hasOwn(component.config, KEY);
    const id = (isOwn ? component.config : spec.config)[KEY];
    if (!isName(id) || unreadable?.has(component.id)) continue;
    const path = isOwn ? ["components", index, "config", KEY] : ["config", KEY];
    const names = `config "${KEY}" names ${describe(id)}`;
    const name = nameOf(component);
    const stream = component.streams.find((each) => each.id === id);
    if (component.role !== "bolt" || !component.shell) {
      if (isOwn) yield { path, message: `${names}, but ${name} is no bolt with a command. Remove it.` };
    } else if (!stream) {
      const declared = component.streams.map((each) => each.id);
      yield { path, message: `${names}, which is no stream of ${name}. ${suggest(id, declared)}` };
    } else if (stream.fields.length !== 2) {
      const fix = 'It needs two, for the values and the error, such as ["values", "error"].';
      yield { path, message: `${names}, which ${name} declares with the fields ${describe(stream.fields)}. ${fix}` };
    }
  }
}
