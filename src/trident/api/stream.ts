// The fluent API at run time. Its types are in types.ts.
import { isName } from "../../topology/checks/finding.ts";
import type { Config, Fields } from "../../topology/component.ts";
import { isPlainObject } from "../../topology/describe.ts";
import type { Values } from "../../values/value.ts";
import type { BatchFunction } from "../contracts.ts";
import type { Edge, Graph, OperatorContext, Routing, Step } from "../graph.ts";
import { type BatchBoltCode, batchBolt } from "../operators/batch-bolt.ts";
import {
  applyBatchFunction,
  type BatchUse,
  each,
  filter,
  flatMap,
  map,
  peek,
  project,
  type RowFunction,
} from "../operators/rowwise.ts";
import { objectReader } from "../rows.ts";
import { addAggregate, addLeaders, addPartitionAggregate, partsOf } from "./aggregating.ts";
import { Call } from "./call.ts";
import { addJoin, addMerge } from "./combining.ts";
import { addSink } from "./sinks.ts";
import { addLookUp, addPartitionPersist, addPersistentAggregate, addQuery, type Kept } from "./states.ts";
import { addWindow } from "./windows.ts";

type RowCall = (row: Fields) => unknown;

/** What `groupBy` gives; and with no keys, a part of every stream. */
export class GroupsBuilder {
  readonly graph: Graph;
  readonly edge: Edge;
  readonly #keys: readonly number[];

  constructor(graph: Graph, edge: Edge, keys: readonly number[] = []) {
    this.graph = graph;
    this.edge = edge;
    this.#keys = keys;
  }

  get fields(): readonly string[] {
    return this.edge.from.fields;
  }

  aggregate(...given: unknown[]): StreamBuilder {
    return this.extend("aggregate", (call) =>
      addAggregate(call, this.edge, this.#keys, partsOf(call, given, this.fields)),
    );
  }

  persistentAggregate(...args: unknown[]): StateBuilder {
    const call = new Call(this.graph, "persistentAggregate");
    return new StateBuilder(this.graph, addPersistentAggregate(call, this.edge, this.#keys, args));
  }

  window(options: unknown, ...aggregates: unknown[]): StreamBuilder {
    return this.extend("window", (call) => addWindow(call, this.edge, this.#keys, options, aggregates));
  }

  min(by: unknown): StreamBuilder {
    return this.extend("min", (call) => addLeaders(call, this.edge, this.#keys, 1, by, 1));
  }

  max(by: unknown): StreamBuilder {
    return this.extend("max", (call) => addLeaders(call, this.edge, this.#keys, 1, by, -1));
  }

  firstN(count: unknown, by: unknown, options?: unknown): StreamBuilder {
    return this.extend("firstN", (call) => {
      const sign = call.options(options, ["descending"]).descending ? -1 : 1;
      return addLeaders(call, this.edge, this.#keys, call.count(count), by, sign);
    });
  }

  stateQuery(state: unknown, ...rest: unknown[]): StreamBuilder {
    return this.extend("stateQuery", (call) => {
      const isOwn = state instanceof StateBuilder && state.graph === this.graph;
      if (!call.expect(isOwn, state, "a state that this topology has made")) return this.edge.from;
      const { kept } = state as StateBuilder;
      if (typeof rest[0] === "object" && !Array.isArray(rest[0])) return addQuery(call, this.edge, kept, rest[0]);
      return addLookUp(call, this.edge, kept, rest.length > 0 ? call.indexes(rest, this.fields) : this.#keys);
    });
  }

  protected extend(operation: string, add: (call: Call) => Step): StreamBuilder {
    return new StreamBuilder(this.graph, { from: add(new Call(this.graph, operation)) });
  }
}

export class StreamBuilder extends GroupsBuilder {
  each(first: unknown, second?: unknown): StreamBuilder {
    if (isBatchFunction(first)) return this.#applyBatch("each", first, second);
    return this.extend("each", (call) => {
      const [outputs, code] = [call.outputs(first), call.function<RowFunction>(second, FIELDS_THEN_FUNCTION)];
      const open = (context: OperatorContext) => each(this.fields, outputs, code, context);
      return call.add([this.edge], { fields: [...this.fields, ...outputs], open });
    });
  }

  filter(test: unknown, options?: unknown): StreamBuilder {
    return isBatchFunction(test) ? this.#applyBatch("filter", test, options) : this.#keepFields("filter", test);
  }

  peek(observe: unknown): StreamBuilder {
    return this.#keepFields("peek", observe);
  }

  map(outputs: unknown, code: unknown): StreamBuilder {
    return this.#replaceFields("map", outputs, code);
  }

  flatMap(first: unknown, second?: unknown): StreamBuilder {
    if (isBatchFunction(first)) return this.#applyBatch("flatMap", first, second);
    return this.#replaceFields("flatMap", first, second);
  }

  project(...fields: string[]): StreamBuilder {
    return this.extend("project", (call) => {
      const indexes = call.indexes(fields, this.fields);
      return call.add([this.edge], { fields, open: () => project(indexes) });
    });
  }

  shuffle(): StreamBuilder {
    return this.#route("shuffle", () => ({ type: "shuffle" }));
  }

  partitionBy(...fields: unknown[]): StreamBuilder {
    return this.#route("partitionBy", (call) => ({ type: "key", indexes: this.#keyOf(call, fields) }));
  }

  broadcast(): StreamBuilder {
    return this.#route("broadcast", () => ({ type: "broadcast" }));
  }

  global(): StreamBuilder {
    return this.#route("global", () => ({ type: "global" }));
  }

  batchGlobal(): StreamBuilder {
    return this.#route("batchGlobal", () => ({ type: "batch-global" }));
  }

  partition(given: unknown): StreamBuilder {
    return this.#route("partition", (call) => {
      const [choose, read] = [call.function<(row: Fields, count: number) => number>(given), objectReader(this.fields)];
      return { type: "custom", choose: (row: Values, taskCount: number) => choose(read(row), taskCount) };
    });
  }

  groupBy(...fields: unknown[]): GroupsBuilder {
    return new GroupsBuilder(this.graph, this.edge, this.#keyOf(new Call(this.graph, "groupBy"), fields));
  }

  partitionAggregate(...given: unknown[]): StreamBuilder {
    return this.extend("partitionAggregate", (call) =>
      addPartitionAggregate(call, this.edge, partsOf(call, given, this.fields)),
    );
  }

  partitionPersist(...args: unknown[]): StateBuilder {
    return new StateBuilder(this.graph, addPartitionPersist(new Call(this.graph, "partitionPersist"), this.edge, args));
  }

  sink(given: unknown): StreamBuilder {
    return this.extend("sink", (call) => addSink(call, this.edge, given));
  }

  batchBolt(given: unknown): StreamBuilder {
    return this.extend("batchBolt", (call) => {
      const { outputs = [], committer, create } = call.options(given, ["outputs", "committer", "create"]);
      call.function(create, 'a function as "create"');
      const fields = call.outputs(outputs);
      const open = (context: OperatorContext) => batchBolt(given as BatchBoltCode, this.fields, fields, context);
      return call.add([this.edge], { fields, open, isInCommit: Boolean(committer) });
    });
  }

  merge(...others: unknown[]): StreamBuilder {
    return this.extend("merge", (call) => addMerge(call, this.edge, this.#edgesOf(call, others)));
  }

  join(other: unknown, options: unknown): StreamBuilder {
    return this.extend("join", (call) => {
      const [right] = this.#edgesOf(call, [other]);
      return right ? addJoin(call, this.edge, right, options) : this.edge.from;
    });
  }

  parallelismHint(tasks: unknown): this {
    this.edge.from.parallelism = new Call(this.graph, "parallelismHint").count(tasks);
    return this;
  }

  name(name: unknown): this {
    if (new Call(this.graph, "name").expect(isName(name), name, "text")) this.edge.from.name = name as string;
    return this;
  }

  config(config: unknown): this {
    configure(this.graph, this.edge.from, config);
    return this;
  }

  #route(operation: string, routingOf: (call: Call) => Routing): StreamBuilder {
    const call = new Call(this.graph, operation);
    return new StreamBuilder(this.graph, call.route(this.edge, routingOf(call)));
  }

  #keyOf(call: Call, fields: readonly unknown[]): number[] {
    if (fields.length === 0) call.report(`names no field. The stream has [${this.fields.join(", ")}].`);
    return call.indexes(fields, this.fields);
  }

  #edgesOf(call: Call, others: readonly unknown[]): Edge[] {
    const isOwn = (other: unknown) => other instanceof StreamBuilder && other.graph === this.graph;
    const streams = others.filter((other) => call.expect(isOwn(other), other, "a stream of the same topology"));
    return (streams as StreamBuilder[]).map(({ edge }) => edge);
  }

  #keepFields(operation: "filter" | "peek", given: unknown): StreamBuilder {
    return this.extend(operation, (call) => {
      const [code, { fields }] = [call.function<RowCall>(given), this];
      return call.add([this.edge], { fields, open: () => ({ filter, peek })[operation](fields, code) });
    });
  }

  #replaceFields(operation: "map" | "flatMap", outputs: unknown, given: unknown): StreamBuilder {
    return this.extend(operation, (call) => {
      const [fields, code] = [call.outputs(outputs), call.function<RowCall>(given, FIELDS_THEN_FUNCTION)];
      return call.add([this.edge], { fields, open: () => ({ map, flatMap })[operation](this.fields, fields, code) });
    });
  }

  #applyBatch(use: BatchUse, definition: BatchFunction, options: unknown): StreamBuilder {
    return this.extend(use, (call) => {
      call.plugIn(definition, "a function", "open");
      const inputFields = (call.options(options, ["inputs"]).inputs ?? this.fields) as string[];
      const indexes = call.indexes(inputFields, this.fields);
      const kept = use === "flatMap" ? [] : this.fields;
      const fields = [...kept, ...(use === "filter" ? [] : call.outputs(definition.fields ?? []))];
      const open = (context: OperatorContext) =>
        applyBatchFunction(definition, use, indexes, { ...context, inputFields });
      return call.add([this.edge], { fields, open, config: definition.config });
    });
  }
}

export class StateBuilder {
  readonly graph: Graph;
  readonly kept: Kept;

  constructor(graph: Graph, kept: Kept) {
    this.graph = graph;
    this.kept = kept;
  }

  newValuesStream(): StreamBuilder {
    const { step } = this.kept;
    if (step.inputs.length === 0) {
      new Call(this.graph, "newValuesStream").report(`is of state "${step.storedAs}", which no stream writes.`);
    }
    return new StreamBuilder(this.graph, { from: step });
  }

  parallelismHint(tasks: unknown): this {
    this.kept.step.parallelism = new Call(this.graph, "parallelismHint").count(tasks);
    return this;
  }

  config(config: unknown): this {
    configure(this.graph, this.kept.step, config);
    return this;
  }
}

function configure(graph: Graph, step: Step, config: unknown): void {
  if (!new Call(graph, "config").expect(isPlainObject(config), config, "a map of settings")) return;
  step.config = { ...step.config, ...(config as Config) };
}

const FIELDS_THEN_FUNCTION = "the new fields, and then a function";

function isBatchFunction(given: unknown): given is BatchFunction {
  const { fields, fault } = (given ?? {}) as Partial<BatchFunction>;
  return Array.isArray(fields) || typeof fault === "string";
}
