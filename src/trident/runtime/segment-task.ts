import { exchangeOf } from "../../drpc/intake.ts";
import type { HostBoltOutput, HostContext, HostedBolt } from "../../engine/hosting.ts";
import type { EngineTuple } from "../../engine/tuple.ts";
import type { AnyTuple } from "../../topology/component.ts";
import type { State } from "../contracts.ts";
import { isInFlow, type Step } from "../graph.ts";
import type { Operator } from "../operators/operator.ts";
import { COORDINATOR, type Crossing, type Plan, requestsId, type Segment } from "../plan.ts";
import type { BatchRun, Flow } from "./batch-run.ts";
import { Load } from "./load.ts";
import { type Plans, planFor, SIGNALS, type Tag } from "./messages.ts";
import { BatchRuns, RequestRuns, type Runs } from "./runs.ts";
import { taskOfBatch } from "./sender.ts";

/** One task of a component: all its steps, for the spouts' batches and for each DRPC function. */
export class SegmentTask implements HostedBolt {
  readonly #segment: Segment;
  readonly #plan: Plan;
  readonly #context: HostContext;
  readonly #operators = new Map<Step, Operator>();
  readonly #runs: Runs[] = [];
  /** By the component and the stream that a tuple comes from. */
  readonly #handlers = new Map<string, Map<string, (tuple: EngineTuple) => void>>();

  constructor(segment: Segment, plan: Plan, context: HostContext) {
    this.#segment = segment;
    this.#plan = plan;
    this.#context = context;
  }

  async prepare(out: HostBoltOutput): Promise<void> {
    const { steps } = this.#segment;
    const context = { ...this.#context, stateOf: (step: Step) => this.#operators.get(step)?.state as State };
    for (const step of steps) this.#operators.set(step, await step.open(context));
    const load = new Load(out);
    for (const request of new Set(steps.map((step) => step.request))) {
      this.#listen(await this.#flow(request, out, load));
    }
  }

  execute(given: AnyTuple, out: HostBoltOutput): void {
    const tuple = given as EngineTuple;
    if (tuple.isTick) out.ack(tuple);
    else this.#handlers.get(tuple.component)?.get(tuple.stream)?.(tuple);
  }

  /** A drain would otherwise wait for the tuples of an attempt that has failed. */
  caughtUp(): boolean {
    for (const run of this.#runs.flatMap((runs) => runs.all())) run.abandonIfFailed();
    return true;
  }

  async cleanup(): Promise<void> {
    const closed = await Promise.allSettled([...this.#operators.values()].map(async (each) => each.close?.()));
    for (const result of closed) if (result.status === "rejected") throw result.reason;
  }

  async #flow(request: string | undefined, out: HostBoltOutput, load: Load): Promise<Flow> {
    const context = this.#context;
    const crossings = (end: "from" | "to") =>
      this.#plan.crossings.filter((each: Crossing) => each[end] === this.#segment && each.step.request === request);
    return {
      request,
      operators: new Map([...this.#operators].filter(([step]) => isInFlow(step, request))),
      watched: new Set(
        this.#plan.segments.flatMap(({ steps }) => steps.flatMap(({ inputs }) => inputs.map(({ from }) => from))),
      ),
      arrivals: crossings("to"),
      departures: crossings("from").map((crossing) => ({ crossing, tasks: context.tasksOf(crossing.to.id) })),
      context,
      out,
      load,
      exchange: request === undefined ? undefined : await exchangeOf(context),
    };
  }

  #listen(flow: Flow): void {
    const { request, context } = flow;
    const runs = request === undefined ? new BatchRuns(flow) : new RequestRuns(flow);
    this.#runs.push(runs);
    context.signal.addEventListener("abort", () => {
      for (const run of runs.all()) run.abandon("faulted");
    });
    const on = (from: string, stream: string, tagAt: number, work: (run: BatchRun, tuple: EngineTuple) => void) =>
      this.#on(from, stream, (tuple) => {
        const run = runs.of(tuple.values[tagAt] as Tag);
        if (run) work(run, tuple);
        else flow.out.settle(tuple, "failed");
      });
    for (const crossing of flow.arrivals) {
      on(crossing.from.id, crossing.stream, 0, (run, tuple) => run.receive(tuple, crossing));
    }
    if (request !== undefined) {
      // Every task hears of a request, since each must end its outputs. One of them emits it.
      const isOwn = (run: BatchRun) => taskOfBatch(run.batch.txid, context.taskCount) === context.taskIndex;
      on(requestsId(request), "default", 1, (run, tuple) =>
        run.start(tuple, () => (isOwn(run) ? tuple.values.slice(0, 1) : undefined)),
      );
      return;
    }
    on(COORDINATOR, SIGNALS.start.id, 0, (run, tuple) =>
      run.start(tuple, ({ storedAs }) => {
        const plan = planFor(storedAs, tuple.values[1] as Plans);
        return plan === undefined ? undefined : [plan];
      }),
    );
    on(COORDINATOR, SIGNALS.commit.id, 0, (run, tuple) => run.commit(tuple));
    this.#on(COORDINATOR, SIGNALS.success.id, (tuple) => void this.#succeed(tuple, flow.out));
  }

  #on(from: string, stream: string, handle: (tuple: EngineTuple) => void): void {
    this.#handlers.set(from, (this.#handlers.get(from) ?? new Map()).set(stream, handle));
  }

  async #succeed(tuple: EngineTuple, out: HostBoltOutput): Promise<void> {
    const [txid, plans] = tuple.values as [number, Plans];
    for (const [{ spout, storedAs }, operator] of this.#operators) {
      const plan = spout && planFor(storedAs, plans);
      if (plan === undefined) continue;
      await operator.success?.(plan, txid).catch((error) => {
        this.#context.log.recurringError(error, () => `spout "${storedAs}" failed to note batch ${txid}'s success: `);
      });
    }
    out.settle(tuple, "acked");
  }
}
