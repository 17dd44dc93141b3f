// The steps that take several streams.
import type { Edge, Step } from "../graph.ts";
import { join } from "../operators/join.ts";
import { identity, project } from "../operators/rowwise.ts";
import type { Call } from "./call.ts";

const JOIN_TYPES = ["inner", "left", "right", "outer"];

export function addMerge(call: Call, first: Edge, others: readonly Edge[]): Step {
  const { fields } = first.from;
  const aligned = others.map((edge) => {
    const own = edge.from.fields;
    if (own.length !== fields.length || !fields.every((field) => own.includes(field))) {
      call.report(
        `was given a stream of [${own.join(", ")}] for one of [${fields.join(", ")}]. Use map() or project().`,
      );
    }
    const indexes = fields.map((field) => own.indexOf(field));
    if (indexes.every((index, at) => index === at)) return edge;
    return { from: call.add([edge], { fields, open: () => project(indexes) }) };
  });
  return call.add([first, ...aligned], { fields, open: identity });
}

export function addJoin(call: Call, left: Edge, right: Edge, options: unknown): Step {
  const { on, type = "inner" } = call.options(options, ["on", "type"]);
  const isKey = call.expect(Array.isArray(on) && on.length > 0, on, 'the fields to join by as "on", such as ["id"]');
  call.expect(JOIN_TYPES.includes(type as string), type, `one of ${JOIN_TYPES.join(", ")} as "type"`);
  const key = isKey ? (on as string[]) : [];
  const sideOf = (edge: Edge, missingIn: string) => {
    const { fields } = edge.from;
    const [keys, names] = [call.indexes(key, fields), fields.filter((field) => !key.includes(field))];
    const rest = names.map((name) => fields.indexOf(name));
    const input = call.route(edge, { type: "key", indexes: keys });
    return { keys, rest, names, input, mayBeMissing: type === "outer" || type === missingIn };
  };
  const [one, other] = [sideOf(left, "right"), sideOf(right, "left")];
  const fields = [...key, ...one.names, ...other.names];
  return call.add([one.input, other.input], { fields, open: () => join(one, other) });
}
