// What every method of a stream needs: checking its arguments, and adding a step. Plain JavaScript may pass anything.
import { isCount, isName, repeatsIn } from "../../topology/checks/finding.ts";
import { fieldNames } from "../../topology/definition.ts";
import { describe, isPlainObject } from "../../topology/describe.ts";
import { nearest, suggest } from "../../topology/suggest.ts";
import type { Guarantee } from "../contracts.ts";
import type { Edge, Graph, Routing, Step } from "../graph.ts";
import { identity } from "../operators/rowwise.ts";

/** From the strongest. */
export const GUARANTEES: readonly Guarantee[] = ["transactional", "opaque", "non-transactional"];

function weakest(...guarantees: Guarantee[]): Guarantee {
  return GUARANTEES.findLast((each) => guarantees.includes(each)) ?? "transactional";
}

export type StepParts = Pick<Step, "fields" | "open"> & Partial<Step>;

/** One call of a method, such as `groupBy`. */
export class Call {
  readonly graph: Graph;
  readonly operation: string;
  readonly location: Step["location"];

  constructor(graph: Graph, operation: string) {
    this.graph = graph;
    this.operation = operation;
    this.location = graph.here();
  }

  /** `message` is the rest of a sentence about the call. */
  report(message: string): void {
    this.graph.problems.push({ message: `${this.operation}() ${message}`, location: this.location });
  }

  warn(message: string): void {
    this.graph.warnings.push({ message, location: this.location });
  }

  expect(isFit: boolean, given: unknown, wanted: string): boolean {
    if (!isFit) this.report(`was given ${describe(given)}. It takes ${wanted}.`);
    return isFit;
  }

  function<F>(given: unknown, wanted = "a function"): F {
    this.expect(typeof given === "function", given, wanted);
    return given as F;
  }

  count(given: unknown): number {
    return this.expect(isCount(given), given, "a whole number, 1 or more") ? (given as number) : 1;
  }

  options(given: unknown, known: readonly string[]): Readonly<Record<string, unknown>> {
    if (given === undefined || !this.expect(isPlainObject(given), given, `{ ${known.join(", ")} }`)) return {};
    for (const key of Object.keys(given as object)) {
      if (!known.includes(key)) this.report(`has the unknown option "${key}". ${suggest(key, known)}`);
    }
    return given as Record<string, unknown>;
  }

  /** New fields, as a list of names or an object of `field()`s. */
  outputs(given: unknown): readonly string[] {
    const names = Array.isArray(given) || isPlainObject(given) ? fieldNames(given as string[]) : undefined;
    return this.expect(names?.every(isName) === true, given, 'the new fields, such as ["word"]') ? (names ?? []) : [];
  }

  indexes(names: unknown, fields: readonly string[]): number[] {
    if (!this.expect(Array.isArray(names), names, "a list of fields")) return [];
    return (names as string[]).map((name) => {
      if (fields.includes(name)) return fields.indexOf(name);
      const likely = typeof name === "string" ? nearest(name, fields) : undefined;
      const hint = likely === undefined ? "" : ` Did you mean "${likely}"?`;
      this.report(`names the field ${describe(name)}, but the stream has [${fields.join(", ")}].${hint}`);
      return -1;
    });
  }

  /** Checks a spout, a state or a function of batches, which has the method `method`. */
  plugIn(given: unknown, noun: string, method: string): boolean {
    const { fault, [method]: member } = (given ?? {}) as Record<string, unknown>;
    if (fault) this.report(`was given ${noun} that ${fault}`);
    return !fault && this.expect(typeof member === "function", given, noun);
  }

  /** The name that a spout's position, a state or a window is stored under. */
  storedName(given: unknown): string | undefined {
    if (!this.expect(isName(given), given, "a name first, under which it is stored")) return undefined;
    if (this.graph.steps.some(({ storedAs }) => storedAs === given)) {
      this.report(`is named ${describe(given)}, as another spout, state or window is. Give each a name of its own.`);
    }
    return given as string;
  }

  add(inputs: readonly Edge[], parts: StepParts): Step {
    const { operation, location } = this;
    const froms = inputs.map(({ from }) => from);
    const request = parts.request ?? froms[0]?.request;
    if (froms.some((from) => from.request !== request)) {
      this.report("cannot put a DRPC stream together with a spout's, or with another function's. Use stateQuery().");
    }
    if (parts.isInCommit && request !== undefined) {
      this.report(`cannot be on the DRPC stream "${request}", since a request is never committed.`);
    }
    for (const index of repeatsIn(parts.fields)) {
      this.report(`would give the stream the field ${describe(parts.fields[index])} twice. Rename one, or drop it.`);
    }
    const guarantee = weakest(parts.guarantee ?? "transactional", ...froms.map((from) => from.guarantee));
    const isInCommit = parts.isInCommit === true || froms.some((from) => from.isInCommit);
    const step = { operation, location, inputs, ...parts, request, guarantee, isInCommit };
    this.graph.steps.push(step);
    return step;
  }

  /** The edge that follows `edge` by this routing. */
  route(edge: Edge, routing: Routing): Edge {
    // Only a copying routing has an effect that the next does not undo.
    const copies = edge.routing?.type === "broadcast" || edge.routing?.type === "custom";
    return { from: copies ? this.add([edge], { fields: edge.from.fields, open: identity }) : edge.from, routing };
  }
}
