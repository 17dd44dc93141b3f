import type { Blueprint } from "../blueprint.ts";
import { nameOf } from "../describe.ts";
import { taskCount } from "../task-layout.ts";
import type { Findings } from "./finding.ts";

/** Lets a bolt that knows what it reads judge its inputs. One from an unknown stream is a problem of its own. */
export function* checkNeeds({ spec, natives }: Blueprint): Findings {
  for (const [index, component] of spec.components.entries()) {
    const code = natives.get(component.id);
    if (code?.role !== "bolt" || !code.inputFaults) continue;
    const inputs = component.inputs.flatMap((input) => {
      const stream = spec.components.find(({ id }) => id === input.from)?.streams.find(({ id }) => id === input.stream);
      return stream ? [{ ...input, fields: stream.fields }] : [];
    });
    if (inputs.length < component.inputs.length) continue;
    for (const { input, message } of code.inputFaults(inputs, taskCount(spec, component))) {
      const path = input === undefined ? ["components", index] : ["components", index, "inputs", input];
      yield { path, message: `${nameOf(component)} ${message}` };
    }
  }
}
