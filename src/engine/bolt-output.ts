import type { AnyTuple, EmitOptions } from "../topology/component.ts";
import type { BoltTask } from "./bolt-task.ts";
import { Checksum } from "./checksum.ts";
import type { DeferredAcks } from "./deferred-acks.ts";
import { EmitError } from "./errors.ts";
import type { Target } from "./groupings.ts";
import type { Anchors, HostBoltOutput } from "./hosting.ts";
import type { Timing } from "./insight/stopwatch.ts";
import { spanOf } from "./insight/tracer.ts";
import type { Root, Verdict } from "./ledger.ts";
import { describeTuple } from "./observer.ts";
import type { Outlet } from "./outlet.ts";
import { EngineTuple } from "./tuple.ts";

/** A bolt's way into its task. Synchronous calls share one; each async call keeps its own. */
export class BoltCollector implements HostBoltOutput {
  /** A basic bolt's input. */
  anchor: EngineTuple | undefined = undefined;
  /** Deliveries that wait for earlier calls to finish, so that order is kept. */
  held: [Target, EngineTuple][] | undefined = undefined;
  finished = false;
  timing: Timing | undefined = undefined;
  readonly #task: BoltTask;

  constructor(task: BoltTask) {
    this.#task = task;
  }

  get overloaded(): boolean {
    return this.#task.overloaded;
  }

  emit(values: unknown, options?: EmitOptions & { readonly anchors?: unknown }): readonly number[] {
    const outlet = this.#task.outlets.get(options?.stream, values);
    const { anchor } = this;
    const anchors = anchor !== undefined && !anchor.settled ? anchor : this.#unsettledOf(anchor ?? options?.anchors);
    return this.#emit(outlet, outlet.arrange(values), options?.task, anchors);
  }

  send(values: readonly unknown[], stream: string | undefined, task: number | undefined, anchors: Anchors) {
    return this.#emit(this.#task.outlets.get(stream, values), values, task, anchors);
  }

  /** The rows form a tree of their own, whose verdict settles one tuple that is in all the anchors' trees. */
  sendJointly(rows: readonly (readonly unknown[])[], anchors: readonly EngineTuple[]): void {
    if (rows.length === 0) return;
    const { outlets, random } = this.#task;
    const outlet = outlets.get(undefined);
    const [above, below] = [new EngineTuple(outlet.origin, [], 0), new EngineTuple(outlet.origin, [], 0)];
    above.anchorToAll(anchors, random);
    below.context = above.context;
    if (above.root) below.plant(new Checksum((verdict, blame) => above.settle(verdict, blame), above), random);
    for (const row of rows) this.#emit(outlet, row, undefined, below);
    below.settle("acked");
  }

  sendTracked(values: readonly unknown[], onVerdict: (verdict: Verdict) => void): Root {
    const outlet = this.#task.outlets.get(undefined);
    const [root, start] = [new Checksum(onVerdict), new EngineTuple(outlet.origin, [], 0)];
    start.plant(root, this.#task.random);
    this.#emit(outlet, values, undefined, start);
    start.settle("acked");
    return root;
  }

  ack(tuple: AnyTuple): void {
    this.#settleByHand(tuple, "acked");
  }

  fail(tuple: AnyTuple): void {
    this.#settleByHand(tuple, "failed");
  }

  settle(tuple: EngineTuple, verdict: Verdict): void {
    this.#task.settle(tuple, verdict);
  }

  settleForgotten(count: number, verdict: Verdict): void {
    this.#task.count(count, verdict, false);
  }

  dropEmit(): void {
    this.#task.counters.lost++;
  }

  accept(accepting: boolean): void {
    this.#task.accept(accepting);
  }

  deferAcks(): DeferredAcks {
    return this.#task.deferAcks();
  }

  ready(): Promise<void> {
    return this.#task.ready();
  }

  hold(): void {
    this.held ??= [];
  }

  release(): void {
    const { held } = this;
    this.held = undefined;
    if (held) for (const [target, tuple] of held) this.#task.deliver(target, tuple);
  }

  #emit(outlet: Outlet, emitted: readonly unknown[], directTask: number | undefined, anchors: Anchors) {
    const task = this.#task;
    const values = outlet.admit(emitted);
    const bytes = outlet.admittedBytes;
    const { targets, taskIds } = outlet.choose(values, directTask);
    for (let index = 0; index < targets.length; index++) {
      const target = targets[index] as Target;
      const tuple = new EngineTuple(outlet.origin, values, bytes);
      if (Array.isArray(anchors)) tuple.anchorToAll(anchors, task.random);
      else if (anchors !== undefined) tuple.anchorTo(anchors as EngineTuple, task.random);
      if (tuple.context !== undefined)
        tuple.context = task.tracer?.branch(spanOf(tuple), tuple, target.receiver.taskId);
      if (this.held === undefined) task.deliver(target, tuple);
      else this.held.push([target, tuple]);
    }
    outlet.count(targets.length);
    task.counters.emitted++;
    task.observer?.emitted?.(outlet.origin, values, taskIds);
    return taskIds;
  }

  #unsettledOf(anchors: unknown): Anchors {
    if (anchors === undefined || anchors === null) return undefined;
    if (anchors instanceof EngineTuple && !anchors.settled) return anchors;
    const tuples = [anchors].flat().map((anchor) => asTuple(anchor, "an anchor"));
    const settled = tuples.find((tuple) => tuple.settled && !tuple.isTick);
    if (!settled) return tuples;
    this.#task.log.warnOnce(
      "late anchor",
      `emitted after its anchor ${describeTuple(settled)} was acked or failed, so that emit is not tracked. ` +
        "Emit before the ack; in a basic bolt, before `execute` returns or its promise settles",
    );
    return tuples.filter((tuple) => !tuple.settled);
  }

  #settleByHand(given: AnyTuple, verdict: Verdict): void {
    const tuple = asTuple(given, "what is acked or failed");
    if (!tuple.settled) this.#task.settle(tuple, verdict);
    else this.#task.log.warnOnce("second verdict", `gave ${describeTuple(tuple)} a second verdict; the first stands`);
  }
}

function asTuple(candidate: unknown, role: string): EngineTuple {
  if (candidate instanceof EngineTuple) return candidate;
  throw new EmitError(`${role} must be a tuple that \`execute\` was given, not ${String(candidate)}`);
}
