// A spout over a source that is made of ordered parts, such as a topic's partitions or a folder's files.
import { MAX_TIMER_MS } from "../../engine/clock.ts";
import { describeError } from "../../engine/errors.ts";
import type { Config, TaskContext } from "../../topology/component.ts";
import { type FieldList, fieldNames, strayOption } from "../../topology/definition.ts";
import { describe } from "../../topology/describe.ts";
import type { Value } from "../../values/value.ts";
import type { RowOf } from "../aggregators.ts";
import {
  type Batch,
  type BatchCoordinator,
  type BatchEmitter,
  type BatchSpout,
  type CoordinatorContext,
  END,
  type Eventually,
  type RowOutput,
} from "../contracts.ts";

const KEYS = ["outputs", "config", "pollMs", "planner", "reader"];
/** How soon a partition that is out of reach is tried again, if nothing else prompts it. */
const RETRY_MS = 1000;

/** Decides which range of each partition a batch holds. There is one for a spout, and its calls never overlap. */
export interface PartitionPlanner<Range extends Value> {
  /** Asked once for each batch, before `next`. Names may come and go; `known` has the last range of each so far. */
  partitions(known: ReadonlyMap<string, Range>): Eventually<readonly string[]>;
  /**
   * The range that follows `previous`, which is this partition's last, from an earlier run perhaps. It must not wait for
   * data: undefined leaves the partition out of this batch, and so does a throw, with a warning.
   * The input has ended when every partition gives `END`.
   */
  next(partition: string, previous: Range | undefined): Eventually<Range | undefined | typeof END>;
  /** These ranges have committed. A crash may skip the call. */
  success?(ranges: ReadonlyMap<string, Range>): Eventually<void>;
  close?(): Eventually<void>;
}

/** There is one for each task. Its calls never overlap, and a partition stays with its task. */
export interface PartitionReader<Range extends Value> {
  /** Emits all the rows of the range, or throws, which fails the batch. */
  emit(partition: string, range: Range, out: RowOutput, batch: Batch): Eventually<void>;
  close?(): Eventually<void>;
}

/** The parts of a spout whose source has partitions. */
export interface PartitionedOptions<Outputs, Range extends Value> {
  readonly outputs: Outputs;
  readonly config?: Config;
  /** How long after finding nothing the planner is asked again. Default 50. Null, if it calls `context.wake()`. */
  readonly pollMs?: number | null;
  planner(context: CoordinatorContext): Eventually<PartitionPlanner<Range>>;
  reader(context: TaskContext): Eventually<PartitionReader<Range>>;
}

/** Every partition so far, in the order in which they were found, with its last range. */
type Plan<Range> = readonly (readonly [partition: string, range: Range, isInBatch: boolean])[];

/** A replay reads the ranges of the first attempt again, and so waits for a partition that is out of reach. */
export function transactionalSpout<const Outputs extends FieldList, Range extends Value>(
  options: PartitionedOptions<Outputs, Range>,
): BatchSpout<RowOf<Outputs>> {
  return partitioned("transactional", options);
}

/** A replay is planned afresh from the last batch before it, and so goes on without a partition that is out of reach. */
export function opaqueSpout<const Outputs extends FieldList, Range extends Value>(
  options: PartitionedOptions<Outputs, Range>,
): BatchSpout<RowOf<Outputs>> {
  return partitioned("opaque", options);
}

function partitioned<F, Range extends Value>(
  kind: BatchSpout["kind"],
  options: PartitionedOptions<FieldList, Range>,
): BatchSpout<F> {
  const { outputs = [], config = {}, pollMs = 50 } = options;
  const absent = (["planner", "reader"] as const).find((key) => typeof options[key] !== "function");
  const badPoll = pollMs !== null && !(pollMs > 0) && `has "pollMs" ${describe(pollMs)}. It must be above 0, or null.`;
  const spout: BatchSpout<F, Plan<Range>> = {
    kind,
    fields: fieldNames(outputs),
    fault: strayOption(options, KEYS) ?? (absent ? `has no "${absent}" function. Add one.` : badPoll || undefined),
    config,
    coordinator: async (context) => coordinatorOf(await options.planner(context), context, pollMs),
    emitter: async (context) => emitterOf(await options.reader(context), context),
  };
  return spout;
}

function coordinatorOf<Range extends Value>(
  planner: PartitionPlanner<Range>,
  { wake, log }: CoordinatorContext,
  pollMs: number | null,
): BatchCoordinator<Plan<Range>> {
  const unreachable = new Set<string>();
  let poll: ReturnType<typeof setTimeout> | undefined;
  let isClosed = false;

  async function next(partition: string, previous: Range | undefined) {
    try {
      const range = await planner.next(partition, previous);
      if (unreachable.delete(partition)) log.info(`partition ${describe(partition)} is back`);
      return range;
    } catch (error) {
      if (!unreachable.has(partition)) {
        log.warn(`batches go on without partition ${describe(partition)} for now: ${describeError(error)}`);
      }
      unreachable.add(partition);
      return undefined;
    }
  }

  return {
    async plan(previous = []) {
      clearTimeout(poll);
      const plan = new Map(
        previous.map(([name, range]): [string, Plan<Range>[number]] => [name, [name, range, false]]),
      );
      const partitions = new Set(await planner.partitions(new Map(previous.map(([name, range]) => [name, range]))));
      let [found, ended] = [0, 0];
      for (const partition of partitions) {
        const range = await next(partition, plan.get(partition)?.[1]);
        if (range === END) ended++;
        if (range === END || range === undefined) continue;
        plan.set(partition, [partition, range, true]);
        found++;
      }
      if (found > 0) return [...plan.values()];
      if (ended > 0 && ended === partitions.size) return END;
      const waitMs = pollMs ?? (unreachable.size > 0 ? RETRY_MS : undefined);
      if (waitMs !== undefined && !isClosed) poll = setTimeout(wake, Math.min(waitMs, MAX_TIMER_MS));
      return undefined;
    },
    success: (plan) => planner.success?.(new Map(plan.flatMap(([name, range, isIn]) => (isIn ? [[name, range]] : [])))),
    close() {
      isClosed = true;
      clearTimeout(poll);
      return planner.close?.();
    },
  };
}

function emitterOf<Range extends Value>(
  reader: PartitionReader<Range>,
  { taskIndex, taskCount }: TaskContext,
): BatchEmitter<Plan<Range>> {
  return {
    async emit(plan, out, batch) {
      for (const [index, [partition, range, isInBatch]] of plan.entries()) {
        if (isInBatch && index % taskCount === taskIndex) await reader.emit(partition, range, out, batch);
      }
    },
    close: () => reader.close?.(),
  };
}
