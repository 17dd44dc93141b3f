import { type ComponentSpec, DEFAULT_STREAM, type InputSpec, type TopologySpec } from "./spec.ts";
import { taskCount } from "./task-layout.ts";

/** The topology as a Mermaid flowchart: spouts are rounded, and each edge names its grouping. */
export function mermaidOf(spec: TopologySpec): string {
  const nodes = new Map(spec.components.map(({ id }, index) => [id, `n${index}`]));
  const nodeOf = (component: ComponentSpec) => {
    const { id, role, shell } = component;
    const tasks = taskCount(spec, component);
    const label = quoted([tasks > 1 ? `${id} ×${tasks}` : id, shell?.command.join(" ")]);
    return nodes.get(id) + (role === "spout" ? `([${label}])` : `[${label}]`);
  };
  const edges = spec.components.flatMap(({ id, inputs }) =>
    inputs.map((input) => `${nodes.get(input.from)} -->|${quoted([edgeText(input)])}| ${nodes.get(id)}`),
  );
  return ["flowchart LR", ...spec.components.map(nodeOf), ...edges].join("\n  ");
}

function edgeText({ stream, grouping }: InputSpec): string {
  const how = describeGrouping(grouping);
  return stream === DEFAULT_STREAM ? how : `${stream}: ${how}`;
}

export function describeGrouping(grouping: InputSpec["grouping"]): string {
  return "fields" in grouping ? `${grouping.type}(${grouping.fields.join(", ")})` : grouping.type;
}

/** Mermaid reads a label as Markdown, HTML and more, so whatever could be markup is written as an entity code. */
function quoted(lines: readonly (string | undefined)[]): string {
  const escaped = (line: string) =>
    line.replace(/[^\p{L}\p{N} ×(),./:_-]|(?<![\p{L}\p{N}])_|:(?! )/gu, (character) => `#${character.codePointAt(0)};`);
  return `"${lines.flatMap((line) => (line === undefined ? [] : escaped(line))).join("<br>")}"`;
}
