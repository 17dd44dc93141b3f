import { describe } from "../topology/describe.ts";
import { DEFAULT_STREAM } from "../topology/spec.ts";
import { GROUPING_KEYS, type GroupingKeys, readGrouping, type WrittenGrouping } from "./flux-grouping.ts";
import type { FluxScope } from "./module-export.ts";
import { Places } from "./places.ts";
import type { YamlNode } from "./yaml/node.ts";
import { type Placed, peekText } from "./yaml/reader.ts";

/** An entry of `streams`, which Flux names for what it carries, but which is a subscription. */
export interface Edge {
  readonly from: string;
  readonly to: Placed<string>;
  readonly stream: string;
  readonly grouping: WrittenGrouping;
  /** Relative to its `InputSpec`. */
  readonly places: Places;
}

/** Takes the lists of each file. As in Storm, an edge that a later file restates replaces the earlier one. */
export async function readEdges(files: readonly (readonly YamlNode[])[], scope: FluxScope): Promise<Edge[]> {
  const identity = ({ from, to, stream }: Edge) => JSON.stringify([from, to.value, stream]);
  let edges: Edge[] = [];
  for (const nodes of files) {
    const added: Edge[] = [];
    for (const node of nodes) {
      const edge = await readEdge(node, scope);
      if (edge) added.push(edge);
    }
    const restated = new Set(added.map(identity));
    edges = [...edges.filter((edge) => !restated.has(identity(edge))), ...added];
  }
  return edges;
}

async function readEdge(node: YamlNode, scope: FluxScope): Promise<Edge | undefined> {
  const { reader } = scope;
  const ends = ["from", "to"].flatMap((key) => (peekText(node, key) ? ` ${key} ${describe(peekText(node, key))}` : []));
  const what = ends.length > 0 ? `the stream${ends.join("")}` : "a stream";
  const keys = reader.record(node, what, ["from", "to", "stream", "grouping", "name"]);
  const from = reader.required(keys.from, "from", node, what);
  const to = reader.required(keys.to, "to", node, what);

  const owner = `the grouping of ${what}`;
  const groupingKeys: GroupingKeys =
    keys.grouping?.kind === "scalar"
      ? { type: keys.grouping }
      : keys.grouping
        ? reader.record(keys.grouping, owner, GROUPING_KEYS)
        : {};
  if (keys.stream && groupingKeys.streamId)
    reader.report(keys.stream, `${what} has both "stream" and "streamId". Remove one.`);
  const stream = reader.text(groupingKeys.streamId ?? keys.stream, `the stream id of ${what}`);
  const places = new Places();
  places.note([], node);
  places.note(["grouping"], keys.grouping ?? node);
  // A stand-in lets the rest of the edge be validated.
  const grouping = (await readGrouping(groupingKeys, { ...scope, owner, places })) ?? { type: "shuffle" };
  if (!from || !to) return undefined;
  places.note(["to"], to);
  return {
    from: places.take(["from"], from),
    to,
    stream: places.take(["stream"], stream ?? { ...from, value: DEFAULT_STREAM }),
    grouping,
    places,
  };
}
