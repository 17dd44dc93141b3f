// Divides a graph's steps among components: those with no repartition between them fuse into one.
import { type Edge, type Graph, isSource, type Step } from "./graph.ts";

export const COORDINATOR = "coordinator";

/** The steps of one component. */
export interface Segment {
  readonly id: string;
  /** In the graph's order. */
  readonly steps: readonly Step[];
}

/** An edge with a routing. It is a direct stream of the component that it leaves. */
export interface Crossing {
  readonly stream: string;
  readonly edge: Edge;
  readonly from: Segment;
  readonly to: Segment;
  readonly step: Step;
  /** The edge's index among the step's inputs. */
  readonly input: number;
}

export interface Plan {
  readonly segments: readonly Segment[];
  readonly crossings: readonly Crossing[];
}

/** The id of the spout that takes a DRPC function's requests. */
export function requestsId(request: string): string {
  return `${request}-requests`;
}

export function planOf({ steps }: Pick<Graph, "steps">): Plan {
  const groups = fuse(steps);
  const requests = steps.flatMap((step) => (isSource(step) && step.request !== undefined ? [step.request] : []));
  const taken = new Set([COORDINATOR, ...requests.map(requestsId)]);
  // Names that the user gave are settled first, so that no made-up id can displace one.
  const ids = groups.map((group) => {
    const name = nameOf(group);
    return name === undefined ? undefined : unique(name, taken);
  });
  const segmentOf = new Map<Step, Segment>();
  const segments = groups.map((group, index): Segment => {
    const { inputs, request, operation } = group[0] as Step;
    const before = inputs[0] && segmentOf.get(inputs[0].from);
    const segment = { id: ids[index] ?? unique(`${request ?? before?.id}-${operation}`, taken), steps: group };
    for (const step of group) segmentOf.set(step, segment);
    return segment;
  });
  const streams = new Map(segments.map((segment) => [segment, new Set<string>()]));
  const crossings = steps.flatMap((step) =>
    step.inputs.flatMap((edge, input) => {
      if (!edge.routing) return [];
      const [from, to] = [segmentOf.get(edge.from), segmentOf.get(step)] as [Segment, Segment];
      return [{ stream: unique(`to-${to.id}`, streams.get(from) as Set<string>), edge, from, to, step, input }];
    }),
  );
  return { segments, crossings };
}

function fuse(steps: readonly Step[]): Step[][] {
  const leaders = new Map<Step, Step>();
  const leaderOf = (step: Step): Step => {
    const next = leaders.get(step);
    return next ? leaderOf(next) : step;
  };
  for (const step of steps) {
    const fused = step.inputs.filter(({ routing }) => !routing).map(({ from }) => from);
    for (const other of step.host ? [step.host, ...fused] : fused) {
      if (leaderOf(other) !== leaderOf(step)) leaders.set(leaderOf(step), leaderOf(other));
    }
  }
  const groups = new Map<Step, Step[]>();
  for (const step of steps) groups.set(leaderOf(step), [...(groups.get(leaderOf(step)) ?? []), step]);
  return [...groups.values()];
}

/** A state's name comes first: a cluster keeps a component where its state is, and knows it by its id. */
function nameOf(group: readonly Step[]): string | undefined {
  const first = (name: (step: Step) => string | false | undefined) => group.map(name).find(Boolean) || undefined;
  return (
    first((step) => step.keepsState && step.storedAs) ?? first(({ name }) => name) ?? first((step) => step.storedAs)
  );
}

function unique(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}-${number}`;
  taken.add(name);
  return name;
}
