import { type ComponentOptions, type Grouping, type Topology, topologyOf } from "../../topology/builder.ts";
import { callSite } from "../../topology/call-site.ts";
import type { Calls } from "../../topology/compile.ts";
import type { Config } from "../../topology/component.ts";
import type { BoltDefinition } from "../../topology/definition.ts";
import { definitionFault } from "../../topology/definition-fault.ts";
import type { Location } from "../../topology/problem.ts";
import { DEFAULT_STREAM } from "../../topology/spec.ts";
import type { Values } from "../../values/value.ts";
import { replyBolt } from "./reply-bolt.ts";
import { gatherBolt, isRequestBolt } from "./request-bolt.ts";
import { ABANDON, BEGIN, finishOf, REPLY_ID, SPOUT_ID } from "./signals.ts";
import { stepSpout } from "./step-spout.ts";

export interface StageOptions<F> extends ComponentOptions {
  /** Default: shuffle; for a request bolt, by request. */
  readonly grouping?: Grouping<keyof F & string>;
}

/** A chain of bolts, whose last emits the fields `F`. Each bolt emits the request as its first field. */
export interface LinearDrpc<F> {
  bolt<S extends { readonly default: unknown }>(
    id: string,
    definition: BoltDefinition<F, S>,
    options?: StageOptions<F>,
  ): LinearDrpc<S["default"]>;
  /** Turns a request's tuples into one for each task, so that a program in any language can work on them as a whole. */
  gather(
    id: string,
    options?: StageOptions<F>,
  ): LinearDrpc<{ readonly request: string; readonly rows: readonly Values[] }>;
  /** Ends the chain. The last bolt emits two fields, the request and its result; the first such tuple is the answer. */
  reply(): Topology;
}

/** Starts a topology that serves the function `name`, and has that name too. */
export function linearDrpc(
  name: string,
  options: { readonly config?: Config } = {},
): LinearDrpc<{ readonly request: string; readonly args: string }> {
  return new Chain({ name, options, location: callSite(linearDrpc) }, []) as never;
}

interface Stage {
  readonly id: string;
  readonly definition: BoltDefinition;
  readonly options: StageOptions<Record<string, unknown>> | undefined;
  readonly location: Location | undefined;
}

const BY_REQUEST = { fields: ["request"] };

class Chain {
  readonly #header: Calls["header"];
  readonly #stages: readonly Stage[];

  constructor(header: Calls["header"], stages: readonly Stage[]) {
    this.#header = header;
    this.#stages = stages;
  }

  bolt(id: string, definition: BoltDefinition, options?: Stage["options"]): Chain {
    return new Chain(this.#header, [...this.#stages, { id, definition, options, location: callSite(this.bolt) }]);
  }

  gather(id: string, options?: Stage["options"]): Chain {
    const stage = { id, definition: gatherBolt, options, location: callSite(this.gather) };
    return new Chain(this.#header, [...this.#stages, stage]);
  }

  reply(): Topology {
    const [header, stages, location] = [this.#header, this.#stages, callSite(this.reply)];
    const gatherers = stages.filter(({ definition }) => isRequestBolt(definition)).map(({ id }) => id);
    const definition = stepSpout(header.name, gatherers);
    const parts: Calls["parts"][number][] = [
      { role: "spout", id: SPOUT_ID, inputs: [], definition, options: {}, location: header.location },
    ];
    let before = { id: SPOUT_ID, requestField: "request" };
    for (const stage of stages) {
      const { grouping, ...options } = stage.options ?? {};
      const { id, location } = stage;
      const inputs = inputsOf(stage, before, grouping);
      parts.push({ role: "bolt", id, inputs, definition: checked(stage, stage === stages.at(-1)), options, location });
      before = { id, requestField: fieldsOf(stage)[0] ?? "request" };
    }
    const inputs = [
      { from: before.id, grouping: { fields: [before.requestField] } },
      { from: SPOUT_ID, stream: finishOf(REPLY_ID), grouping: BY_REQUEST },
    ];
    parts.push({ role: "bolt", id: REPLY_ID, inputs, definition: replyBolt, options: {}, location });
    return topologyOf({ header, parts, connections: [] });
  }
}

/** A request bolt's signals go to each task that the request's tuples may reach. */
function inputsOf(stage: Stage, before: { id: string; requestField: string }, given: Grouping | undefined): unknown[] {
  if (!isRequestBolt(stage.definition)) return [{ from: before.id, grouping: given }];
  const grouping = given ?? { fields: [before.requestField] };
  const isByRequest = JSON.stringify(grouping) === JSON.stringify({ fields: [before.requestField] });
  const reach = isByRequest ? BY_REQUEST : grouping === "global" ? "global" : "all";
  const signals = [BEGIN, finishOf(stage.id), ABANDON].map((stream) => ({ from: SPOUT_ID, stream, grouping: reach }));
  return [{ from: before.id, grouping }, ...signals];
}

function fieldsOf({ definition }: Stage): readonly string[] {
  if (definitionFault(definition, "bolt")) return [];
  return definition.streams.find(({ id }) => id === DEFAULT_STREAM)?.fields ?? [];
}

function checked(stage: Stage, isLast: boolean): BoltDefinition {
  const [{ definition }, fields] = [stage, fieldsOf(stage)];
  if (definitionFault(definition, "bolt") || (isLast ? fields.length === 2 : fields.length > 0)) return definition;
  const rule = isLast ? "The last stage emits two: the request and its result" : "A stage emits the request first";
  return { ...definition, fault: `has the outputs [${fields.join(", ")}]. ${rule}.` };
}
