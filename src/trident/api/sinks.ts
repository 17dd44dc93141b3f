import type { BoltCode, Config } from "../../topology/component.ts";
import type { ComponentDefinition } from "../../topology/definition.ts";
import { SECRET_OPTIONS } from "../../topology/secret-reference.ts";
import type { Edge, OperatorContext, Step } from "../graph.ts";
import { sink } from "../operators/sink.ts";
import type { Call } from "./call.ts";

export function addSink(call: Call, edge: Edge, given: unknown): Step {
  const { fault, code, config = {} } = (given ?? {}) as Partial<ComponentDefinition>;
  if (fault) call.report(`was given a sink that ${fault}`);
  else if (!(code as BoltCode | undefined)?.isSink) {
    call.report("takes a ready-made bolt that only writes, such as the one for files or for Kafka.");
  }
  // It shares a component with other steps, which may have an option of the same name that is another secret.
  const prefix = `sink ${call.graph.steps.length}: `;
  const references = Object.entries((config[SECRET_OPTIONS] ?? {}) as Config).map(([at, text]) => [prefix + at, text]);
  const { fields } = edge.from;
  const open = (context: OperatorContext) => {
    const secrets = Object.entries((context.config[SECRET_OPTIONS] ?? {}) as Config);
    const own = secrets.flatMap(([at, value]) => (at.startsWith(prefix) ? [[at.slice(prefix.length), value]] : []));
    const ownConfig = { ...context.config, [SECRET_OPTIONS]: Object.fromEntries(own) };
    return sink(code as BoltCode, fields, { ...context, config: ownConfig });
  };
  const shared = references.length > 0 ? { ...config, [SECRET_OPTIONS]: Object.fromEntries(references) } : config;
  return call.add([edge], { fields, open, isInCommit: true, config: shared as Config });
}
