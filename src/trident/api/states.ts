// The steps that write a state, and those that read one.
import { describe } from "../../topology/describe.ts";
import type { Guarantee, MapState, State, StateDefinition } from "../contracts.ts";
import type { Edge, OperatorContext, Step } from "../graph.ts";
import { committing, Layout, type UpdateOf, type Updater, updateAggregates, updateWith } from "../operators/persist.ts";
import { lookUp, type Query, queryWith } from "../operators/query.ts";
import { identity } from "../operators/rowwise.ts";
import { combineFirst, partsOf, resultFields } from "./aggregating.ts";
import { type Call, GUARANTEES, type StepParts } from "./call.ts";

/** A state, as a query needs to know it. */
export interface Kept {
  readonly step: Step;
  /** For a state of `persistentAggregate`: the fields of its keys, and of its values. */
  readonly map?: { readonly key: readonly string[]; readonly values: readonly string[] };
}

export function addPersistentAggregate(call: Call, edge: Edge, keys: readonly number[], args: unknown[]): Kept {
  const [name, state, aggregates] = args;
  const parts = partsOf(call, [aggregates], edge.from.fields);
  if (parts.some(({ kind }) => kind === "general")) {
    call.report("takes combiners and reducers, whose value can be stored. Use aggregate(), then partitionPersist().");
  }
  const partial = combineFirst(call, edge, keys, parts);
  const input = partial ?? { edge, keys };
  const fields = resultFields(edge, keys, parts);
  const whole = partial ? undefined : edge.from.fields;
  const update = (opened: State) => updateAggregates(opened as MapState, parts, input.keys, whole);
  const routed = call.route(input.edge, { type: "key", indexes: input.keys });
  const step = addWriter(call, routed, name, state, fields, update);
  return { step, map: { key: fields.slice(0, keys.length), values: fields.slice(keys.length) } };
}

export function addPartitionPersist(call: Call, edge: Edge, [name, state, updater]: unknown[]): Kept {
  const { outputs = [], update } = call.options(updater, ["outputs", "update"]);
  const [fields, write] = [call.outputs(outputs), call.function<Updater>(update, 'a function as "update"')];
  const updateOf = (opened: State) => updateWith(opened, write, edge.from.fields, fields);
  return { step: addWriter(call, edge, name, state, fields, updateOf) };
}

export function addStaticState(call: Call, name: unknown, given: unknown): Kept {
  const [parts, definition] = [stateParts(call, name, given), given as StateDefinition];
  const open = async (context: OperatorContext) => {
    const state = await definition.open({ ...context, stateName: name as string });
    return { ...identity(), state, close: () => state.close?.() };
  };
  return { step: call.add([], { ...parts, fields: [], open }) };
}

export function addLookUp(call: Call, edge: Edge, { step, map }: Kept, keys: readonly number[]): Step {
  const name = `state ${describe(step.storedAs)}`;
  if (!map) {
    call.report(`needs { outputs, query } for ${name}, which was not made by persistentAggregate().`);
  } else if (map.key.length !== keys.length) {
    const given = keys.map((index) => edge.from.fields[index]).join(", ");
    call.report(`was given the key [${given}], but ${name} is keyed by [${map.key.join(", ")}]. Name as many fields.`);
  }
  const values = map?.values ?? [];
  const open = ({ stateOf }: OperatorContext) => lookUp(stateOf(step) as MapState, keys, new Layout(values));
  return addReader(call, call.route(edge, { type: "key", indexes: keys }), step, { fields: values, open });
}

export function addQuery(call: Call, edge: Edge, { step }: Kept, given: unknown): Step {
  const { outputs, query } = call.options(given, ["outputs", "query"]);
  const [fields, ask] = [call.outputs(outputs), call.function<Query>(query, 'a function as "query"')];
  const open = ({ stateOf }: OperatorContext) => queryWith(stateOf(step), ask, edge.from.fields, fields);
  return addReader(call, { from: edge.from, routing: edge.routing ?? { type: "shuffle" } }, step, { fields, open });
}

/** The state may have changed by the time of a replay, which is therefore opaque at best. */
function addReader(call: Call, edge: Edge, host: Step, { fields, open }: StepParts): Step {
  return call.add([edge], { fields: [...edge.from.fields, ...fields], open, host, guarantee: "opaque" });
}

function stateParts(call: Call, name: unknown, given: unknown): Partial<Step> {
  const storedAs = call.storedName(name);
  const isState = call.plugIn(given, "a state", "open");
  const { kind, config } = isState ? (given as StateDefinition) : ({} as Partial<StateDefinition>);
  if (isState) call.expect(GUARANTEES.includes(kind as Guarantee), kind, `a state whose kind is one of ${GUARANTEES}`);
  return { storedAs, keepsState: true, config };
}

function addWriter(
  call: Call,
  edge: Edge,
  name: unknown,
  given: unknown,
  fields: readonly string[],
  updateOf: (state: State) => UpdateOf,
): Step {
  const [parts, definition] = [stateParts(call, name, given), given as StateDefinition];
  const flaw = definition?.fault ? undefined : flawOfPair(edge.from.guarantee, definition?.kind);
  if (flaw) call.warn(`state ${describe(name)} is not updated exactly once: ${flaw}`);
  const open = async (task: OperatorContext) => {
    const context = { ...task, stateName: name as string };
    const state = await definition.open(context);
    return committing(state, context, updateOf(state));
  };
  return call.add([edge], { ...parts, fields, open, isInCommit: true });
}

function flawOfPair(rows: Guarantee, state: Guarantee | undefined): string | undefined {
  if (state === "non-transactional") {
    return "it is non-transactional, so a replayed batch is counted again. Use an opaque state.";
  }
  if (rows === "non-transactional") {
    return "its spout is non-transactional, so a replay may lose rows or repeat them. Use a transactional or an opaque spout.";
  }
  if (rows !== "opaque" || state !== "transactional") return undefined;
  return (
    "it is transactional, but a replay may bring it other rows, since they come from an opaque spout, " +
    "a query or a window of rows. Use an opaque state."
  );
}
