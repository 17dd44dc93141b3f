// A Trident topology as its user declared it: steps, and the edges between them. The planner reads only this.
import type { HostContext } from "../engine/hosting.ts";
import type { Config } from "../topology/component.ts";
import type { Location, Problem } from "../topology/problem.ts";
import type { Values } from "../values/value.ts";
import type { BatchSpout, Guarantee, State } from "./contracts.ts";
import type { Operator } from "./operators/operator.ts";

/** How rows are spread over the tasks of the next step. */
export type Routing =
  | { readonly type: "shuffle" | "broadcast" | "global" | "batch-global" }
  | { readonly type: "key"; readonly indexes: readonly number[] }
  | { readonly type: "custom"; choose(row: Values, taskCount: number): number | readonly number[] };

export interface Edge {
  readonly from: Step;
  /** Without one, both steps run in the same task. */
  readonly routing?: Routing | undefined;
}

export interface OperatorContext extends HostContext {
  /** This task's part of the state that `step` keeps. */
  stateOf(step: Step): State;
}

export interface Step {
  /** The method that added it. */
  readonly operation: string;
  readonly location: Location | undefined;
  readonly inputs: readonly Edge[];
  readonly fields: readonly string[];
  /** The DRPC function whose requests pass through it. Undefined for the spouts' batches. */
  readonly request?: string | undefined;
  /** What a replay promises about the rows that it emits. */
  readonly guarantee: Guarantee;
  /** It runs while its batch commits: it is a committer, or comes after one. */
  readonly isInCommit: boolean;
  /** Under this name, a spout's position or a state is stored. */
  readonly storedAs?: string | undefined;
  readonly spout?: BatchSpout | undefined;
  readonly keepsState?: boolean | undefined;
  /** The step in whose tasks it must run. */
  readonly host?: Step | undefined;
  /** It needs a batch at each multiple of the slide, with rows or without, until its last row has expired. */
  readonly timer?: Timer | undefined;
  /** It keeps rows from batch to batch, and needs a last batch when the input ends. */
  readonly holdsRows?: boolean | undefined;
  config?: Config | undefined;
  name?: string | undefined;
  parallelism?: number | undefined;
  open(context: OperatorContext): Operator | Promise<Operator>;
}

export interface Timer {
  readonly lengthMs: number;
  readonly slideMs: number;
}

/** Mistakes are only recorded, so that all of them can be reported at once. */
export interface Graph {
  readonly name: string;
  readonly options: unknown;
  readonly location: Location | undefined;
  /** Each comes after its inputs. */
  readonly steps: Step[];
  readonly problems: Problem[];
  readonly warnings: Problem[];
  /** Where the user wrote what is now being added. */
  here(): Location | undefined;
}

/** The first step of a stream. */
export function isSource(step: Step): boolean {
  return step.inputs.length === 0 && (step.spout !== undefined || step.request !== undefined);
}

/** A state that is only queried takes part in no batch. */
export function isInFlow(step: Step, request: string | undefined): boolean {
  return step.request === request && (step.inputs.length > 0 || isSource(step));
}
