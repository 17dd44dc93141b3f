import type { EdgeView } from "../../src/ui/views.ts";
import { rate } from "../core/format.ts";
import { sumOf } from "../core/sum.ts";
import type { Drawing, Link } from "./layout.ts";

const keyOf = ({ from, to }: Link) => JSON.stringify([from, to]);

export function linksOf(edges: readonly EdgeView[]): Link[] {
  return [...new Map(edges.map(({ from, to }) => [keyOf({ from, to }), { from, to }])).values()];
}

interface Props {
  readonly drawing: Drawing;
  readonly edges: readonly EdgeView[];
  /** The component whose links stand out. */
  readonly lit: string | undefined;
}

export function Links({ drawing, edges, lit }: Props) {
  const flows = drawing.links.map((link) => {
    const streams = edges.filter(({ from, to }) => from === link.from && to === link.to);
    return { ...link, streams, total: sumOf(streams, (stream) => stream.rate) };
  });
  const most = Math.max(1, ...flows.map(({ total }) => total));
  return (
    <svg class="links" width={drawing.width} height={drawing.height} aria-hidden="true">
      <marker
        id="arrow"
        refX="8"
        refY="5"
        markerWidth="10"
        markerHeight="10"
        markerUnits="userSpaceOnUse"
        orient="auto"
      >
        <path d="M0 .5 9 5 0 9.5z" />
      </marker>
      {flows.map(({ from, to, path, label, streams, total }) => (
        <g key={keyOf({ from, to })} class="link" data-idle={total === 0} data-lit={lit === from || lit === to}>
          <title>
            {streams.map((edge) => `${from} → ${to}: ${edge.stream}, ${edge.grouping}, ${rate(edge.rate)}`).join("\n")}
          </title>
          <path d={path} stroke-width={1.25 + Math.sqrt(total / most)} marker-end="url(#arrow)" />
          <rect x={label.x - 28} y={label.y - 10} width="56" height="20" rx="10" />
          <text x={label.x} y={label.y + 4}>
            {rate(total)}
          </text>
        </g>
      ))}
    </svg>
  );
}
