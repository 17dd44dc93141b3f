// Turns a graph of steps into an ordinary topology: a coordinator, and a bolt for each segment.
import { drpcSpout } from "../drpc/spout.ts";
import { boltCode, spoutCode } from "../engine/hosting.ts";
import type { Blueprint } from "../topology/blueprint.ts";
import { type Calls, compile } from "../topology/compile.ts";
import type { Config } from "../topology/component.ts";
import { isPlainObject } from "../topology/describe.ts";
import { opensTables } from "../topology/state-use.ts";
import type { Value } from "../values/value.ts";
import { type Graph, isSource, type Step } from "./graph.ts";
import { reply } from "./operators/reply.ts";
import { COORDINATOR, type Plan, planOf, requestsId, type Segment } from "./plan.ts";
import { Coordinator } from "./runtime/coordinator.ts";
import { JOURNAL_STORE } from "./runtime/journal.ts";
import { CHUNK_FIELDS, SIGNALS } from "./runtime/messages.ts";
import { SegmentTask } from "./runtime/segment-task.ts";

type Part = Calls["parts"][number];

const MARK = { "shamal.trident": true };

export function compileGraph(graph: Graph): Blueprint {
  const replies = repliesOf(graph.steps);
  const steps = [...graph.steps, ...replies];
  const plan = planOf({ steps });
  const parts = [
    ...coordinatorOf(steps),
    ...replies.map(requestsOf),
    ...plan.segments.map((segment) => boltOf(segment, plan)),
  ];
  const blueprint = compile({ header: graph, parts, connections: [] });
  return { ...blueprint, problems: [...graph.problems, ...blueprint.problems], warnings: graph.warnings };
}

/** As in Storm, a request's answer is the rows of the last step that was added to its stream. */
function repliesOf(steps: readonly Step[]): Step[] {
  const lasts = new Map(steps.flatMap((step) => (step.request === undefined ? [] : [[step.request, step]])));
  return [...lasts].map(([request, from]) => ({
    operation: "reply",
    location: from.location,
    inputs: [{ from, routing: { type: "global" } }],
    fields: from.fields,
    request,
    guarantee: from.guarantee,
    isInCommit: false,
    open: reply,
  }));
}

function coordinatorOf(steps: readonly Step[]): Part[] {
  const sources = steps.filter(({ spout }) => spout);
  if (sources.length === 0) return [];
  const config = mergeConfigs([MARK, opensTables(JOURNAL_STORE), ...sources.map((step) => step.config)]);
  const code = spoutCode((context) => new Coordinator(steps, context));
  const definition = { role: "spout", streams: Object.values(SIGNALS), config, code };
  return [{ role: "spout", id: COORDINATOR, inputs: [], definition, options: {}, location: sources[0]?.location }];
}

function requestsOf({ request = "", location }: Step): Part {
  const definition = drpcSpout({ function: request });
  return { role: "spout", id: requestsId(request), inputs: [], definition, options: {}, location };
}

function boltOf(segment: Segment, plan: Plan): Part {
  const { id, steps } = segment;
  const streams = plan.crossings.filter(({ from }) => from === segment).map(({ stream }) => chunkStream(stream));
  const config = mergeConfigs([MARK, ...steps.map((step) => step.config)]);
  const code = boltCode((context) => new SegmentTask(segment, plan, context));
  const parallelism = Math.max(...steps.map((step) => step.parallelism ?? 1));
  const [inputs, definition] = [inputsOf(segment, plan), { role: "bolt", streams, config, code }];
  return { role: "bolt", id, inputs, definition, options: { parallelism }, location: steps[0]?.location };
}

function chunkStream(id: string) {
  return { id, fields: CHUNK_FIELDS, direct: true };
}

function inputsOf(segment: Segment, { crossings }: Plan): object[] {
  const { steps } = segment;
  const awaitsCommit = (step: Step) => step.isInCommit && step.inputs.some(({ from }) => !from.isInCommit);
  const signals = [
    ...(steps.some(({ spout }) => spout) ? [SIGNALS.start, SIGNALS.success] : []),
    ...(steps.some(awaitsCommit) ? [SIGNALS.commit] : []),
  ];
  const requests = steps.filter(isSource).flatMap(({ request }) => request ?? []);
  const arrivals = crossings.filter(({ to }) => to === segment);
  return [
    ...signals.map(({ id }) => ({ from: COORDINATOR, stream: id, grouping: "all" })),
    ...requests.map((request) => ({ from: requestsId(request), grouping: "all" })),
    ...arrivals.map(({ from, stream }) => ({ from: from.id, stream, grouping: "direct" })),
  ];
}

/** Steps that share a component may each list stores, or secrets. */
function mergeConfigs(configs: readonly (Config | undefined)[]): Config {
  const merged = new Map<string, Value>();
  for (const [key, value] of configs.flatMap((config) => Object.entries(config ?? {}))) {
    const before = merged.get(key);
    if (Array.isArray(before) && Array.isArray(value)) merged.set(key, [...new Set([...before, ...value])]);
    else merged.set(key, isPlainObject(before) && isPlainObject(value) ? ({ ...before, ...value } as Value) : value);
  }
  return Object.fromEntries(merged);
}
