// Builds a Trident topology from plain data: that of a YAML file, or the copy of it in a jar.
import type { Blueprint } from "../topology/blueprint.ts";
import { blueprintOf } from "../topology/builder.ts";
import { describe } from "../topology/describe.ts";
import type { Location, Problem } from "../topology/problem.ts";
import type { StoreSpec } from "../topology/state-store.ts";
import { suggest } from "../topology/suggest.ts";
import type { GroupsBuilder, StateBuilder, StreamBuilder } from "../trident/api/stream.ts";
import { TopologyBuilder } from "../trident/api/topology.ts";
import {
  count,
  max,
  min,
  nonTransactionalMap,
  opaqueMap,
  shellFunction,
  sum,
  transactionalMap,
} from "../trident/index.ts";
import { CATALOG, loadBuiltin } from "./catalog.ts";
import { splitCommand } from "./split-command.ts";
import { loadSource, TRIDENT_SOURCES } from "./trident-catalog.ts";
import { AGGREGATE, type DeclaredStep, type DeclaredStream, OPERATIONS } from "./trident-schema.ts";

/** Where a stream was written, or one of its steps. */
export type Locate = (stream: number, step?: number) => Location;

type Operation = keyof typeof OPERATIONS;
type Script = NonNullable<DeclaredStep["filter"]> & { readonly outputs?: string | string[] };

const MAPS = { opaque: opaqueMap, transactional: transactionalMap, "non-transactional": nonTransactionalMap };
const AFTER_GROUPING: readonly Operation[] = ["aggregate", "persistentAggregate", "window", "stateQuery"];

export async function buildDeclared(streams: readonly DeclaredStream[], locate: Locate): Promise<Blueprint> {
  const builder = new DeclaredBuilder(locate(0));
  for (const [index, stream] of streams.entries()) await builder.add(stream, (step) => locate(index, step));
  const blueprint = blueprintOf(builder.topology) as Blueprint;
  return { ...blueprint, problems: [...builder.problems, ...blueprint.problems] };
}

class DeclaredBuilder {
  readonly topology: TopologyBuilder;
  readonly problems: Problem[] = [];
  readonly #states = new Map<string, StateBuilder>();
  #here: Location;

  constructor(start: Location) {
    this.#here = start;
    this.topology = new TopologyBuilder("declared", {}, () => this.#here);
  }

  /** Stops at a step that cannot be added, since the fields of those after it are unknown. */
  async add(declared: DeclaredStream, locate: (step?: number) => Location): Promise<void> {
    this.#here = locate();
    let stream = await this.#start(declared);
    let groups: GroupsBuilder | undefined;
    if (declared.parallelism) stream?.parallelismHint(declared.parallelism);
    if (declared.config) stream?.config(declared.config);
    for (const [index, step] of (declared.steps ?? []).entries()) {
      if (!stream) return;
      this.#here = locate(index);
      const operation = this.#operationOf(step, groups !== undefined);
      if (!operation) return;
      if (operation !== "groupBy")
        stream = await this.#apply(operation, step as Required<DeclaredStep>, stream, groups ?? stream);
      groups = step.groupBy === undefined ? undefined : stream?.groupBy(...listOf(step.groupBy));
      if (step.parallelism) stream?.parallelismHint(step.parallelism);
      if (step.config) stream?.config(step.config);
    }
    if (groups) this.#report(`"groupBy" must be followed by one of ${AFTER_GROUPING.join(", ")}.`);
  }

  async #start({ id, source, options, drpc }: DeclaredStream): Promise<StreamBuilder | undefined> {
    if ((source === undefined) === (drpc === undefined)) {
      return this.#report('a Trident stream starts from a "source" or from "drpc". Give it one of them.');
    }
    if (source === undefined) {
      if (id !== undefined || options) this.#report('"id" and "options" go only with "source". Remove them.');
      return this.topology.newDRPCStream(drpc);
    }
    const make = await loadSource(source);
    if (make) return this.topology.newStream(id ?? make.about.name, make((options ?? {}) as never));
    return this.#report(`${describe(source)} is no source. ${suggest(source, Object.keys(TRIDENT_SOURCES))}`);
  }

  #operationOf(step: DeclaredStep, isGrouped: boolean): Operation | undefined {
    const all = Object.keys(OPERATIONS) as Operation[];
    const [operation, second] = all.filter((key) => step[key] !== undefined);
    if (!operation) return this.#report(`this step has no operation. Give it one of ${all.join(", ")}.`);
    if (second) return this.#report(`this step has both "${operation}" and "${second}". Start each with its own "- ".`);
    if (isGrouped && !AFTER_GROUPING.includes(operation)) {
      return this.#report(`"groupBy" must be followed by one of ${AFTER_GROUPING.join(", ")}, not by "${operation}".`);
    }
    const setting = step.parallelism ? "parallelism" : step.config && "config";
    if (setting && ["groupBy", "partitionBy", "repartition"].includes(operation)) {
      return this.#report(`"${operation}" runs in no tasks of its own. Move "${setting}" to the next step.`);
    }
    return operation;
  }

  async #apply(
    operation: Exclude<Operation, "groupBy">,
    step: Required<DeclaredStep>,
    stream: StreamBuilder,
    groups: GroupsBuilder,
  ): Promise<StreamBuilder | undefined> {
    switch (operation) {
      case "each":
      case "flatMap":
      case "filter": {
        const { inputs, ...script } = step[operation] as Script;
        const code = this.#functionOf(script);
        return code && stream[operation](code, inputs === undefined ? {} : { inputs: listOf(inputs) });
      }
      case "project":
      case "partitionBy":
        return stream[operation](...listOf(step[operation]));
      case "repartition":
        return stream[step.repartition]();
      case "aggregate":
        return groups.aggregate(aggregatesOf(step.aggregate));
      case "window": {
        const { aggregates, ...options } = step.window;
        return groups.window(options, aggregatesOf(aggregates));
      }
      case "persistentAggregate": {
        const { name, aggregates, store, kind = "opaque" } = step.persistentAggregate;
        const definition = MAPS[kind](store === undefined ? {} : { store: store as StoreSpec });
        const state = groups.persistentAggregate(name, definition, aggregatesOf(aggregates));
        this.#states.set(name, state);
        return state.newValuesStream();
      }
      case "sink": {
        const { builtin: name, options = {} } = step.sink;
        const make = await loadBuiltin("bolt", name.toLowerCase());
        if (make) return stream.sink(make(options as never));
        return this.#report(`${describe(name)} is no built-in bolt. ${suggest(name, Object.keys(CATALOG.bolt))}`);
      }
      case "stateQuery": {
        const { state: name, key = [] } = step.stateQuery;
        const state = this.#states.get(name);
        if (state) return groups.stateQuery(state, ...listOf(key));
        // After an earlier problem, the state may have been cut off with the rest of its stream.
        if (this.problems.length > 0) return undefined;
        return this.#report(
          `no step above keeps the state ${describe(name)}. ${suggest(name, [...this.#states.keys()])}`,
        );
      }
    }
  }

  #functionOf({ command, build, outputs = [], ...rest }: Script) {
    const [words, buildWords] = [this.#wordsOf(command), build === undefined ? undefined : this.#wordsOf(build)];
    return (
      words &&
      shellFunction({ ...rest, command: words, outputs: listOf(outputs), ...(buildWords && { build: buildWords }) })
    );
  }

  #wordsOf(command: string | string[]): string[] | undefined {
    const split = typeof command === "string" ? splitCommand(command) : { words: command };
    return "words" in split ? split.words : this.#report(`the command ${describe(command)} ${split.fault}`);
  }

  #report(message: string): undefined {
    this.problems.push({ message, location: this.#here });
  }
}

function listOf(names: string | string[]): string[] {
  return [names].flat();
}

function aggregatesOf(written: Readonly<Record<string, string>>): object {
  const entries = Object.entries(written).map(([name, text]) => {
    const [, isCount, kind, field = ""] = AGGREGATE.exec(text) ?? [];
    return [name, isCount ? count() : { sum, min, max }[kind as "sum" | "min" | "max"](field)];
  });
  return Object.fromEntries(entries);
}
