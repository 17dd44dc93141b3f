import type { Blueprint } from "../../topology/blueprint.ts";
import { COMPILE } from "../../topology/builder.ts";
import { throwSite } from "../../topology/call-site.ts";
import { isName } from "../../topology/checks/finding.ts";
import { compileGraph } from "../compile.ts";
import type { BatchSpout } from "../contracts.ts";
import type { Graph, OperatorContext } from "../graph.ts";
import { identity } from "../operators/rowwise.ts";
import { source } from "../operators/source.ts";
import { Call, GUARANTEES } from "./call.ts";
import { addStaticState } from "./states.ts";
import { StateBuilder, StreamBuilder } from "./stream.ts";
import type { TridentOptions, TridentTopology } from "./types.ts";

/** Starts a Trident topology. */
export function trident(name: string, options: TridentOptions = {}): TridentTopology {
  return new TopologyBuilder(name, options, () => throwSite(new Error())) as unknown as TridentTopology;
}

export class TopologyBuilder {
  readonly #graph: Graph;

  constructor(name: string, options: unknown, here: Graph["here"]) {
    this.#graph = { name, options, location: here(), steps: [], problems: [], warnings: [], here };
  }

  newStream(name: unknown, given: unknown): StreamBuilder {
    const call = new Call(this.#graph, "newStream");
    const [storedAs, spout] = [call.storedName(name), (given ?? {}) as BatchSpout];
    const isSpout = call.plugIn(given, "a Trident spout", "emitter");
    if (isSpout) call.expect(GUARANTEES.includes(spout.kind), spout.kind, `a spout whose kind is one of ${GUARANTEES}`);
    const fields = isSpout || spout.fields ? call.outputs(spout.fields) : [];
    const open = (context: OperatorContext) => source(spout, context);
    const step = call.add([], { fields, open, spout, storedAs, guarantee: spout.kind, config: spout.config });
    return new StreamBuilder(this.#graph, { from: step });
  }

  newDRPCStream(name: unknown): StreamBuilder {
    const call = new Call(this.#graph, "newDRPCStream");
    const request = call.expect(isName(name), name, "the name of a function") ? (name as string) : "unnamed";
    if (this.#graph.steps.some((step) => step.request === request)) {
      call.report(`is for the function "${request}", which has a stream already. Branch from that one.`);
    }
    const step = call.add([], { operation: "args", fields: ["args"], open: identity, request });
    return new StreamBuilder(this.#graph, { from: step });
  }

  newStaticState(name: unknown, state: unknown): StateBuilder {
    return new StateBuilder(this.#graph, addStaticState(new Call(this.#graph, "newStaticState"), name, state));
  }

  [COMPILE](): Blueprint {
    return compileGraph(this.#graph);
  }
}
