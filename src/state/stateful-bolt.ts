import type { HostBoltOutput, HostContext, HostedBolt } from "../engine/hosting.ts";
import { instanceWith } from "../engine/instance.ts";
import { isPromise } from "../engine/task.ts";
import type { BasicOutput, Bolt, BoltCode, Fields, TaskContext, Tuple } from "../topology/component.ts";
import {
  type BoltDefinition,
  type Declaration,
  declareWithState,
  type FieldList,
  type NoStreams,
  type StreamLists,
  type StreamsOf,
} from "../topology/definition.ts";
import type { StateOptions } from "../topology/state-option.ts";
import type { StateStore, StoreSpec } from "../topology/state-store.ts";
import type { Value } from "../values/value.ts";
import { Checkpointer } from "./checkpointer.ts";
import { ForeignKeyError } from "./key-rule.ts";
import { type KeyedRows, openKeyedRows } from "./keyed-rows.ts";
import { type KeyedState, StateMap } from "./state-map.ts";

export interface StatefulBoltOptions<F, K, V, Outputs, Named> extends Declaration<Outputs, Named> {
  readonly state?: StateOptions<StoreSpec | StateStore>;
  /** Called once per task, and again after a restart. */
  create(context: TaskContext, state: KeyedState<K, V>): Bolt<F, BasicOutput<NoInfer<StreamsOf<Outputs, Named>>>>;
}

type Create = (context: TaskContext, state: KeyedState) => Bolt<Fields, HostBoltOutput>;
type Done = void | Promise<void>;

/** A basic bolt with a map that survives a crash. Its input is acked once the changes that it caused are durable. */
export function statefulBolt<
  F = Fields,
  K = Value,
  V = Value,
  const Outputs extends FieldList = never,
  const Named extends StreamLists = NoStreams,
>(options: StatefulBoltOptions<F, K, V, Outputs, Named>): BoltDefinition<F, StreamsOf<Outputs, Named>> {
  const given = options.state?.store;
  const store = typeof given === "object" && typeof given?.open === "function" ? (given as StateStore) : undefined;
  const declared = declareWithState(
    options,
    ["create"],
    store ? { ...options.state, store: undefined } : options.state || true,
  );
  const fault = typeof options.create === "function" ? declared.fault : 'has no "create" function. Add one.';
  const create = (context: HostContext) => new StatefulBolt(context, options.create as unknown as Create, store);
  const code = { role: "bolt", acking: "auto", concurrency: 1, ordered: true, create } as unknown as BoltCode;
  return { ...declared, fault, code };
}

class StatefulBolt implements HostedBolt {
  tick?: (out: HostBoltOutput) => Done;
  readonly #context: HostContext;
  readonly #create: Create;
  readonly #store: StateStore | undefined;
  #rows: KeyedRows | undefined;
  #state!: StateMap;
  #checkpoints: Checkpointer | undefined;
  #bolt: ReturnType<Create> | undefined;

  constructor(context: HostContext, create: Create, store: StateStore | undefined) {
    this.#context = context;
    this.#create = create;
    this.#store = store;
  }

  async prepare(out: HostBoltOutput): Promise<void> {
    const context = this.#context;
    const rows = await openKeyedRows(context, {
      maxBytes: context.settings["shamal.state.cache.bytes"],
      store: this.#store,
    });
    if (context.signal.aborted) return rows.table.close();
    this.#rows = rows;
    this.#state = new StateMap(rows, context.settings["shamal.value.max.depth"]);
    const regulate = () => out.accept(checkpoints.hasRoom);
    const checkpoints: Checkpointer = new Checkpointer(this.#state, out.deferAcks(), context, { regulate });
    this.#checkpoints = checkpoints;
    const bolt = instanceWith("execute", this.#create(context, this.#state));
    this.#bolt = bolt;
    if (bolt.tick) this.tick = (ticked) => this.#call(() => bolt.tick?.(ticked));
    await this.#call(() => bolt.prepare?.(out));
    this.flush();
  }

  execute(tuple: Tuple, out: HostBoltOutput): Done {
    const { rule, table } = this.#rows as KeyedRows;
    const run = () => this.#bolt?.execute(tuple, out);
    const key = table.getNow ? undefined : rule.keyOf(tuple);
    return this.#call(key === undefined || this.#state.knows(key) ? run : () => this.#state.load(key).then(run));
  }

  flush(): void {
    this.#checkpoints?.moved();
  }

  caughtUp(): boolean {
    return this.#checkpoints?.caughtUp() ?? true;
  }

  async cleanup(out: HostBoltOutput): Promise<void> {
    try {
      await this.#call(() => this.#bolt?.cleanup?.(out));
      await this.#checkpoints?.finish();
    } finally {
      await this.#rows?.table.close();
    }
  }

  #call(call: () => Done): Done {
    this.#state?.beginCall();
    let result: Done;
    try {
      result = call();
    } catch (error) {
      return this.#failed(error);
    }
    return isPromise(result) ? result.then(this.#ended, this.#failed) : this.#ended();
  }

  readonly #ended = (): void => this.#state?.endCall();

  readonly #failed = (error: unknown): never => {
    this.#ended();
    if (error instanceof ForeignKeyError) this.#context.abort(error);
    throw error;
  };
}
