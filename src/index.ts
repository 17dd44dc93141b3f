// The public API of `shamal`. docs/development.md has the layers, and docs/architecture.md a way through them.

export { type SubmitOptions, type Submitted, submit } from "./deploy/submit.ts";
export type { LogRecord } from "./engine/log.ts";
export type { ComponentStats, RunStats, RunSummary } from "./engine/summary.ts";
export { RunError, type RunOptions, run } from "./local/run.ts";
export type { KeyedState } from "./state/state-map.ts";
export { statefulBolt } from "./state/stateful-bolt.ts";
export { NimbusError } from "./storm/nimbus/errors.ts";
export { type ComponentOptions, type Grouping, type Input, type Topology, topology } from "./topology/builder.ts";
export type {
  AnyTuple,
  BasicOutput,
  Bolt,
  BoltOutput,
  Config,
  CustomGrouping,
  LogLevel,
  Spout,
  SpoutOutput,
  TaskContext,
  Tuple,
} from "./topology/component.ts";
export {
  type BoltDefinition,
  basicBolt,
  bolt,
  field,
  type SpoutDefinition,
  shellBolt,
  shellSpout,
  spout,
} from "./topology/definition.ts";
export type { Hooks } from "./topology/hooks.ts";
export { iterableSpout } from "./topology/iterable-spout.ts";
export { InvalidTopologyError } from "./topology/problem.ts";
export type { StateChange, StateKey, StateRow, StateStore, StateTable } from "./topology/state-store.ts";
export type { Value, Values } from "./values/value.ts";
