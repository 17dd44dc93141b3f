// The entry point `shamal/trident`.
export {
  type Aggregator,
  aggregator,
  type Combiner,
  combiner,
  count,
  max,
  min,
  type Reducer,
  reducer,
  sum,
} from "./aggregators.ts";
export { trident } from "./api/topology.ts";
export type { GroupedStream, Stream, TridentState, TridentTopology, WindowOptions } from "./api/types.ts";
export {
  type Batch,
  type BatchCoordinator,
  type BatchEmitter,
  type BatchFunction,
  type BatchSpout,
  END,
  type MapState,
  type State,
  type StateDefinition,
} from "./contracts.ts";
export type { BatchBolt } from "./operators/batch-bolt.ts";
export { type ShellFunctionOptions, shellFunction } from "./shell/shell-function.ts";
export { fixedBatchSpout } from "./spouts/fixed-batch.ts";
export {
  opaqueSpout,
  type PartitionedOptions,
  type PartitionPlanner,
  type PartitionReader,
  transactionalSpout,
} from "./spouts/partitioned.ts";
export { type MapStateOptions, nonTransactionalMap, opaqueMap, transactionalMap } from "./state/map-states.ts";
