import { StartError } from "../../engine/errors.ts";
import type { HostContext } from "../../engine/hosting.ts";
import type { BasicOutput, Config, Fields, TaskContext, Tuple } from "../../topology/component.ts";
import {
  type BoltDefinition,
  basicBolt,
  type FieldList,
  field,
  type NoStreams,
  type StreamsOf,
} from "../../topology/definition.ts";
import type { DrpcExchange } from "../../topology/drpc-exchange.ts";
import { sourceOf } from "../../values/admit.ts";
import type { Values } from "../../values/value.ts";
import { exchangeOf } from "../intake.ts";
import { ABANDON, BEGIN, isSignal, refuseUnanchored, SPOUT_ID } from "./signals.ts";

/** One task's work on one request. */
export interface RequestWork<F, Out> {
  execute(tuple: Tuple<F>, out: Out): void | Promise<void>;
  /** Called once this task has had all of the request's tuples, even if there were none. */
  finish(out: Out): void | Promise<void>;
}

export interface RequestBoltOptions<F, Outputs> {
  /** The first is for the request. */
  readonly outputs: Outputs;
  readonly config?: Config;
  /** Called for each request, in each task that its tuples may reach. */
  create(request: string, context: TaskContext): RequestWork<F, BasicOutput<NoInfer<StreamsOf<Outputs, NoStreams>>>>;
}

// Registered globally, as a topology may be built with another copy of this package.
const PER_REQUEST = Symbol.for("shamal.perRequest");

export function isRequestBolt(definition: unknown): boolean {
  return PER_REQUEST in Object(definition);
}

/** A stage of `linearDrpc` that is told when a request is complete. */
export function requestBolt<F = Fields, const Outputs extends FieldList = never>(
  options: RequestBoltOptions<F, Outputs>,
): BoltDefinition<F, StreamsOf<Outputs, NoStreams>> {
  const create = (context: TaskContext) => new Works(context as HostContext, options.create);
  const definition = basicBolt<F, Outputs>({ ...options, create });
  return Object.assign(definition, { [PER_REQUEST]: true });
}

/** Emits, as `rows`, the values that follow the request in each tuple that it has had. */
export const gatherBolt = requestBolt({
  outputs: { request: field<string>(), rows: field<readonly Values[]>() },
  create(request) {
    const rows: Values[] = [];
    return {
      execute: ({ values }) => void rows.push(((sourceOf(values) ?? values) as Values).slice(1)),
      finish: (out) => void out.emit({ request, rows }),
    };
  },
});

/** The requests that are open in one task. */
class Works<F, Out> {
  readonly #context: HostContext;
  readonly #create: (request: string, context: TaskContext) => RequestWork<F, Out>;
  /** Oldest first. */
  readonly #open = new Map<string, { readonly work: RequestWork<F, Out>; readonly sinceMs: number }>();
  #exchange!: DrpcExchange;

  constructor(context: HostContext, create: (request: string, context: TaskContext) => RequestWork<F, Out>) {
    this.#context = context;
    this.#create = create;
  }

  async prepare(): Promise<void> {
    if (!this.#context.inputs.some(({ from, stream }) => from === SPOUT_ID && stream === BEGIN)) {
      throw new StartError("a requestBolt works only as a stage of linearDrpc, which tells it when to finish.");
    }
    this.#exchange = await exchangeOf(this.#context);
  }

  tick(): void {}

  execute(tuple: Tuple<F>, out: Out): void | Promise<void> {
    const request = tuple.values[0] as string;
    const signal = isSignal(tuple) ? tuple.stream : undefined;
    if (signal === BEGIN) return this.#begin(request);
    if (signal === ABANDON) return void this.#open.delete(request);
    if (refuseUnanchored(tuple, this.#exchange)) return;
    const work = this.#open.get(request)?.work;
    if (!work) {
      // Going on would give an answer that lacks what an earlier instance had gathered.
      return this.#exchange.fail(request, `"${this.#context.componentId}" lost its part of it in a restart`);
    }
    if (signal === undefined) return work.execute(tuple, out);
    this.#open.delete(request);
    return work.finish(out);
  }

  /** A spout that dies abandons nothing, so what its callers can no longer be waiting for is dropped here. */
  #begin(request: string): void {
    const nowMs = this.#context.now();
    const oldestMs = nowMs - 1000 * this.#context.settings["drpc.request.timeout.secs"];
    for (const [old, { sinceMs }] of this.#open) {
      if (sinceMs > oldestMs) break;
      this.#open.delete(old);
    }
    this.#open.set(request, { work: this.#create(request, this.#context), sinceMs: nowMs });
  }
}
