import { Graph, layout } from "@dagrejs/dagre";
import type { Point } from "../charts/scale.ts";

export const NODE = { width: 184, height: 78 } as const;
const LABEL = { width: 52, height: 18 } as const;
const LOOP_HEIGHT = 30;

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** All the streams from one component to another are one link. */
export interface Link {
  readonly from: string;
  readonly to: string;
}

export interface PlacedLink extends Link {
  readonly path: string;
  readonly label: Point;
}

export interface Drawing extends Size {
  /** The middle of each component's box. */
  readonly centres: ReadonlyMap<string, Point>;
  readonly links: readonly PlacedLink[];
}

/** A curve is level at its ends, to meet a box squarely, and wherever it turns, so as not to overshoot. */
function slopeAt(points: readonly Point[], place: number): number {
  const [before, here, after] = [points[place - 1], points[place], points[place + 1]];
  if (!before || !here || !after) return 0;
  const [into, outOf] = [(here.y - before.y) / (here.x - before.x), (after.y - here.y) / (after.x - here.x)];
  return into * outOf > 0 ? 2 / (1 / into + 1 / outOf) : 0;
}

function curveThrough(points: readonly Point[]): string {
  const steps = points.map(({ x, y }, place) => {
    const before = points[place - 1];
    if (!before) return `M${x} ${y}`;
    const half = (x - before.x) / 2;
    const [leaving, arriving] = [before.y + half * slopeAt(points, place - 1), y - half * slopeAt(points, place)];
    return `C${x - half} ${leaving} ${x - half} ${arriving} ${x} ${y}`;
  });
  return steps.join("");
}

function loopOver({ x, y }: Point) {
  const top = y - NODE.height / 2;
  const peak = top - LOOP_HEIGHT * 1.1;
  const path = `M${x + 82} ${top}C${x + 82} ${peak} ${x + 14} ${peak} ${x + 14} ${top}`;
  return { path, label: { x: x + 48, y: top - LOOP_HEIGHT * 0.85 } };
}

function between(from: Point, to: Point, bends: readonly Point[]): string {
  // A link that closes a cycle runs right to left, and keeps clear of the middle, where the others meet the box.
  const direction = Math.sign(to.x - from.x);
  const port = ({ x, y }: Point, side: number, next: Point | undefined) => ({
    x: x + (side * NODE.width) / 2,
    y: direction > 0 ? y : y + ((next?.y ?? y) < y ? -1 : 1) * (NODE.height / 4),
  });
  return curveThrough([port(from, direction, bends[0]), ...bends, port(to, -direction, bends.at(-1))]);
}

export function draw(ids: readonly string[], links: readonly Link[]): Drawing {
  // Dagre keeps nodes in plain objects, where an id such as `constructor` would not be safe.
  const names = new Map(ids.map((id, place) => [id, `n${place}`]));
  const nameOf = (id: string) => names.get(id) ?? "";
  const known = links.filter(({ from, to }) => names.has(from) && names.has(to));

  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 28, edgesep: 14, ranksep: 68, marginx: 8, marginy: 12 });
  for (const id of ids) {
    const hasLoop = known.some(({ from, to }) => from === id && to === id);
    graph.setNode(nameOf(id), { ...NODE, height: NODE.height + (hasLoop ? 2 * LOOP_HEIGHT : 0) });
  }
  for (const { from, to } of known) {
    if (from !== to) graph.setEdge(nameOf(from), nameOf(to), { ...LABEL, labelpos: "c" });
  }
  layout(graph);

  const centreOf = (id: string): Point => graph.node(nameOf(id));
  const place = ({ from, to }: Link) => {
    if (from === to) return loopOver(centreOf(from));
    const { x, y, points }: Point & { points: Point[] } = graph.edge(nameOf(from), nameOf(to));
    return { path: between(centreOf(from), centreOf(to), points.slice(1, -1)), label: { x, y } };
  };
  const { width, height }: Size = graph.graph();
  const centres = new Map(ids.map((id) => [id, centreOf(id)]));
  return { width, height, centres, links: known.map((link) => ({ ...link, ...place(link) })) };
}
