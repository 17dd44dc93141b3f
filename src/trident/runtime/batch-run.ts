import { ExplainedError } from "../../engine/errors.ts";
import type { HostBoltOutput, HostContext } from "../../engine/hosting.ts";
import type { Verdict } from "../../engine/ledger.ts";
import type { EngineTuple } from "../../engine/tuple.ts";
import type { DrpcExchange } from "../../topology/drpc-exchange.ts";
import { formatLocation } from "../../topology/problem.ts";
import type { Values } from "../../values/value.ts";
import { isSource, type Routing, type Step } from "../graph.ts";
import type { Header, Operator, Rows } from "../operators/operator.ts";
import type { Crossing } from "../plan.ts";
import type { Load } from "./load.ts";
import { headerOf, type Tag } from "./messages.ts";
import { type Link, Sender } from "./sender.ts";
import { type Attempt, Vertex } from "./vertex.ts";

/** One task's part in the spouts' batches, or in one DRPC function. */
export interface Flow {
  readonly request: string | undefined;
  readonly operators: ReadonlyMap<Step, Operator>;
  /** The steps that have a successor. */
  readonly watched: ReadonlySet<Step>;
  readonly arrivals: readonly Crossing[];
  readonly departures: readonly { readonly crossing: Crossing; readonly tasks: readonly number[] }[];
  readonly context: HostContext;
  readonly out: HostBoltOutput;
  readonly load: Load;
  /** For a DRPC function. */
  readonly exchange: DrpcExchange | undefined;
}

/** Processing or committing, each of which is one tuple tree. */
interface Phase {
  /** The steps that have not finished, and the inputs that have not ended. */
  left: number;
  /** The first tuple of the phase. It anchors every emit and is acked last, so a lost task fails the tree. */
  held: EngineTuple | undefined;
}

interface Inlet {
  readonly link: Link;
  /** By sending task. */
  readonly received: Map<number, number>;
  openSenders: number;
}

/** One attempt at a batch, in one task. */
export class BatchRun implements Attempt {
  readonly batch: Header;
  isAbandoned = false;
  readonly #flow: Flow;
  readonly #onDone: () => void;
  readonly #processing: Phase = { left: 0, held: undefined };
  readonly #committing: Phase = { left: 0, held: undefined };
  readonly #sources = new Map<Step, Link>();
  readonly #inlets = new Map<Crossing, Inlet>();
  /** What was processed waits here for the commit. */
  readonly #gates: (() => void)[] = [];

  constructor(flow: Flow, tag: Tag, onDone: () => void) {
    this.batch = headerOf(tag);
    this.#flow = flow;
    this.#onDone = onDone;
    const vertices = new Map<Step, Vertex>();
    const vertexOf = (step: Step) => vertices.get(step) as Vertex;
    for (const [step, operator] of flow.operators) {
      const vertex = new Vertex(step, operator, this, flow.load, flow.watched.has(step));
      vertices.set(step, vertex);
      this.#phaseOf(step).left++;
      if (isSource(step)) this.#sources.set(step, vertex.input(0));
      for (const [index, { from, routing }] of step.inputs.entries()) {
        if (!routing) vertexOf(from).outputs.push(this.#between(from, step, vertex.input(index)));
      }
    }
    for (const crossing of flow.arrivals) {
      const { edge, step, input, from } = crossing;
      const link = this.#between(edge.from, step, vertexOf(step).input(input));
      this.#inlets.set(crossing, { link, received: new Map(), openSenders: flow.context.tasksOf(from.id).length });
      this.#phaseOf(edge.from).left++;
    }
    for (const { crossing, tasks } of flow.departures) {
      vertexOf(crossing.edge.from).outputs.push(this.#sender(crossing, tasks, tag));
    }
  }

  /** Gives each source its one row, if it has one. */
  start(tuple: EngineTuple, rowOf: (source: Step) => Values | undefined): void {
    if (!this.#hold(tuple, this.#processing)) return;
    for (const [step, link] of this.#sources) {
      const row = rowOf(step);
      if (row) link.push([row]);
      link.end();
    }
  }

  receive(tuple: EngineTuple, crossing: Crossing): void {
    const phase = this.#phaseOf(crossing.edge.from);
    if (!this.#hold(tuple, phase)) return;
    const [, rows, sent] = tuple.values as [Tag, Rows, number | null];
    const inlet = this.#inlets.get(crossing) as Inlet;
    const received = (inlet.received.get(tuple.task) ?? 0) + 1;
    inlet.received.set(tuple.task, received);
    if (sent !== null && sent !== received) this.#lostRows(crossing.step);
    if (this.isAbandoned) return;
    inlet.link.push(rows);
    if (sent === null || --inlet.openSenders > 0) return;
    inlet.link.end();
    this.#advance(phase);
  }

  commit(tuple: EngineTuple): void {
    if (!this.#hold(tuple, this.#committing)) return;
    if (this.#processing.left > 0) this.#lostRows();
    else for (const open of this.#gates.splice(0)) open();
  }

  /** Lets go of its tuples if their tree has failed elsewhere, as far as this worker knows. */
  abandonIfFailed(): void {
    const hasFailed = ({ held }: Phase) => held?.settled === false && held.root?.verdict !== undefined;
    if (hasFailed(this.#processing) || hasFailed(this.#committing)) this.abandon("failed");
  }

  finished(step: Step): void {
    this.#advance(this.#phaseOf(step));
  }

  fail(error: unknown, step?: Step): void {
    if (this.isAbandoned) return;
    const { request, context, exchange } = this.#flow;
    const what = request === undefined ? `batch ${this.batch.txid}` : `a request for "${request}"`;
    const where = step ? ` in ${step.operation}()${step.location ? ` at ${formatLocation(step.location)}` : ""}` : "";
    context.log.recurringError(error, () => `failed ${what}${where}: `);
    // The error itself stays in the log, since the caller may not be entitled to it.
    const culprit = step ? `${step.operation}() in ` : "";
    exchange?.fail(this.batch.lineage, `${culprit}"${context.componentId}" failed. The topology's log says why`);
    this.abandon(exchange ? "failed" : "faulted");
  }

  abandon(verdict: Verdict): void {
    this.isAbandoned = true;
    this.#gates.length = 0;
    for (const { held } of [this.#processing, this.#committing]) if (held) this.#flow.out.settle(held, verdict);
  }

  #lostRows(step?: Step): void {
    this.fail(new ExplainedError("a restart or a broken connection lost some of its rows"), step);
  }

  #phaseOf(step: Step): Phase {
    return step.isInCommit ? this.#committing : this.#processing;
  }

  #hold(tuple: EngineTuple, phase: Phase): boolean {
    if (this.isAbandoned || phase.held) this.#flow.out.settle(tuple, this.isAbandoned ? "failed" : "acked");
    else phase.held = tuple;
    return !this.isAbandoned;
  }

  #advance(phase: Phase): void {
    if (--phase.left > 0 || this.isAbandoned) return;
    this.#flow.out.settle(phase.held as EngineTuple, "acked");
    if (this.#processing.left + this.#committing.left === 0) this.#onDone();
  }

  #between(from: Step, to: Step, link: Link): Link {
    if (from.isInCommit || !to.isInCommit) return link;
    const chunks: Rows[] = [];
    this.#gates.push(() => {
      for (const rows of chunks.splice(0)) link.push(rows);
      link.end();
    });
    return { push: (rows) => void chunks.push(rows), end() {} };
  }

  #sender({ edge, stream }: Crossing, tasks: readonly number[], tag: Tag): Link {
    const { out, context } = this.#flow;
    const phase = this.#phaseOf(edge.from);
    return new Sender(
      edge.routing as Routing,
      tasks.length,
      this.batch.txid,
      context.taskIndex,
      (task, rows, chunks) => {
        out.send([tag, rows, chunks], stream, tasks[task], phase.held);
      },
    );
  }
}
