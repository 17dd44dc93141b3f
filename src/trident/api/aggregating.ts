// The steps of an aggregation. `keys` are the indexes of the grouped fields: none for the whole stream.
import type { Fields } from "../../topology/component.ts";
import { isPlainObject } from "../../topology/describe.ts";
import type { Value, Values } from "../../values/value.ts";
import { type Aggregator, compareValues, fieldsReadBy } from "../aggregators.ts";
import type { Edge, OperatorContext, Routing, Step } from "../graph.ts";
import { aggregate, leaders } from "../operators/aggregate.ts";
import { foldOf, type Part, partialsFold } from "../operators/aggregation.ts";
import type { Scope } from "../operators/operator.ts";
import { objectReader } from "../rows.ts";
import { taskOfBatch } from "../runtime/sender.ts";
import type { Call } from "./call.ts";

type Keys = readonly number[];

const AGGREGATES = "aggregates by field, such as { count: count() }, or what aggregator() makes";

export function partsOf(call: Call, given: readonly unknown[], fields: readonly string[]): Part[] {
  const has = (code: unknown, ...methods: string[]) =>
    methods.every((method) => typeof (code as Record<string, unknown> | null)?.[method] === "function");
  const parts = (given.length > 0 ? given : [undefined]).flatMap((each): Part[] => {
    if (has(each, "init", "aggregate", "complete")) {
      return [{ kind: "general", code: each as Aggregator, fields: call.outputs((each as Aggregator).fields) }];
    }
    const isNamed = isPlainObject(each) && Object.keys(each).length > 0 && !has(each, "init");
    if (!call.expect(isNamed, each, AGGREGATES)) return [];
    return Object.entries(each as object).map(([name, code]) => {
      const kind = has(code, "init", "reduce") ? "reducer" : "combiner";
      const isFit = kind === "reducer" || has(code, "init", "combine", "zero");
      call.expect(isFit, code, `a combiner or a reducer for "${name}", such as count()`);
      return { kind, code, fields: [name] };
    });
  });
  for (const { code } of parts) call.indexes(fieldsReadBy(code) ?? [], fields);
  return parts;
}

/** The key's fields, then `between`, then the results'. */
export function resultFields(edge: Edge, keys: Keys, parts: readonly Part[], between: string[] = []): string[] {
  const named = keys.flatMap((index) => edge.from.fields[index] ?? []);
  return [...named, ...between, ...parts.flatMap(({ fields }) => fields)];
}

/** Aggregates in the tasks that have the rows, so that one row a key leaves each. Undefined unless all are combiners. */
export function combineFirst(call: Call, edge: Edge, keys: Keys, parts: readonly Part[]) {
  if (parts.some(({ kind }) => kind !== "combiner")) return undefined;
  const open = () => aggregate(keys, foldOf(parts, edge.from.fields), () => false);
  // Its fields have no names of their own, so that a clash among them is reported once.
  const fields = resultFields(edge, keys, parts).map((_, index) => String(index));
  return { edge: { from: call.add([edge], { fields, open }) }, keys: keys.map((_, index) => index) };
}

export function addAggregate(call: Call, edge: Edge, keys: Keys, parts: readonly Part[]): Step {
  const partial = combineFirst(call, edge, keys, parts);
  const input = partial ?? { edge, keys };
  const open = ({ taskIndex, taskCount }: OperatorContext) => {
    const answersEmpty = ({ batch }: Scope) => keys.length === 0 && taskOfBatch(batch.txid, taskCount) === taskIndex;
    const fold = partial ? partialsFold(parts, keys.length) : foldOf(parts, edge.from.fields);
    return aggregate(input.keys, fold, answersEmpty);
  };
  return call.add([call.route(input.edge, together(input.keys))], { fields: resultFields(edge, keys, parts), open });
}

export function addPartitionAggregate(call: Call, edge: Edge, parts: readonly Part[]): Step {
  const open = () => aggregate([], foldOf(parts, edge.from.fields), () => true);
  return call.add([edge], { fields: resultFields(edge, [], parts), open });
}

/** `sign` is -1 for the greatest first. */
export function addLeaders(call: Call, edge: Edge, keys: Keys, limit: number, by: unknown, sign: number): Step {
  const { fields } = edge.from;
  const compare =
    typeof by === "function" ? byFunction(by as Comparison, fields, sign) : byField(call, by, fields, sign);
  const open = () => leaders(keys, limit, compare);
  const partial = call.add([edge], { fields, open });
  return call.add([{ from: partial, routing: together(keys) }], { fields, open });
}

type Comparison = (a: Fields, b: Fields) => number;

function byFunction(compare: Comparison, fields: readonly string[], sign: number) {
  const read = objectReader(fields);
  return (a: Values, b: Values) => sign * compare(read(a), read(b));
}

function byField(call: Call, field: unknown, fields: readonly string[], sign: number) {
  const index = call.indexes([field], fields)[0] as number;
  return (left: Values, right: Values) => {
    const [a, b] = [left[index] as Value, right[index] as Value];
    return a === null || b === null ? Number(a === null) - Number(b === null) : sign * compareValues(a, b);
  };
}

function together(indexes: Keys): Routing {
  return indexes.length === 0 ? { type: "batch-global" } : { type: "key", indexes };
}
