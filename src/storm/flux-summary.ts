import { quoteWord } from "../multilang/diagnosis.ts";
import { escapeControls } from "../observe/terminal-text.ts";
import type { ComponentSpec, TopologySpec } from "../topology/spec.ts";

/** A topology in the shape in which Flux lists one. */
export function fluxSummary({ name, components }: TopologySpec): string {
  const line = ({ id, parallelism, shell }: ComponentSpec) =>
    `${id} [${parallelism}] (${shell?.command.map(quoteWord).join(" ") ?? "native"})`;
  const streams = components.flatMap(({ id, inputs }) =>
    inputs.map(({ from, grouping }) => `${from} --${grouping.type.toUpperCase().replaceAll("-", "_")}--> ${id}`),
  );
  const lines = [
    `Topology Name: ${name}`,
    "--- SPOUTS ---",
    ...components.filter(({ role }) => role === "spout").map(line),
    "--- BOLTS ---",
    ...components.filter(({ role }) => role === "bolt").map(line),
    "--- STREAMS ---",
    ...streams,
  ];
  return lines.map((each) => `${escapeControls(each)}\n`).join("");
}
