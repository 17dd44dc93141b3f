import { DEFAULT_STREAM } from "../../topology/spec.ts";
import { readEdges } from "../flux-stream.ts";
import { mapAt, partsOf, scalarAt } from "../java-bean.ts";
import type { FluxScope } from "../module-export.ts";
import type { YamlNode } from "../yaml/node.ts";

/** An entry of `streams` in the short form. A grouping that has no equivalent is left as it was, and reported. */
export async function shortStream(node: YamlNode, scope: FluxScope): Promise<YamlNode> {
  const { from, to, grouping: written } = partsOf(node);
  if (partsOf(written).module) return node;
  const problemsBefore = scope.reader.problems.length;
  const [edge] = await readEdges([[node]], scope);
  if (!edge || scope.reader.problems.length > problemsBefore) return node;
  const { location } = node;
  const { grouping } = edge;
  const stream = edge.stream === DEFAULT_STREAM ? undefined : scalarAt(location, edge.stream);
  const entry = (short: YamlNode | undefined) => mapAt(location, { from, to, stream, grouping: short });
  if (grouping.type === "shuffle") return entry(undefined);
  // That one needs the sender's fields, and runs as it is written.
  if (grouping.type === "partial-key-on-first-field") return node;
  if (!("fields" in grouping)) return entry(scalarAt(location, grouping.type));
  const items = grouping.fields.map((field) => scalarAt(location, field));
  return entry(
    mapAt(location, { [grouping.type === "fields" ? "fields" : "partialKey"]: { kind: "list", items, location } }),
  );
}

/** As in Storm, an edge that a later file restates replaces the earlier one. */
export function withoutRestated(files: readonly (readonly YamlNode[])[]): YamlNode[] {
  const identity = (node: YamlNode) => {
    const { from, to, stream, grouping } = partsOf(node);
    const parts = [from, to, partsOf(grouping).streamId ?? stream];
    return JSON.stringify(parts.map((part) => (part?.kind === "scalar" ? part.text : DEFAULT_STREAM)));
  };
  return files.reduce<YamlNode[]>((earlier, added) => {
    const restated = new Set(added.map(identity));
    return [...earlier.filter((node) => !restated.has(identity(node))), ...added];
  }, []);
}
