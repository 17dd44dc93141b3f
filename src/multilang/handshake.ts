import { STORM_CONSUMERS } from "../topology/consumers.ts";
import { PROGRAM_SOURCE } from "../topology/programs.ts";
import { configOf, SETTINGS } from "../topology/settings.ts";
import type { ComponentSpec, GroupingSpec, TopologySpec } from "../topology/spec.ts";
import { layOutTasks } from "../topology/task-layout.ts";
import { toPlain } from "../values/admit.ts";
import { type Entry, type Exact, OrderedObject } from "../values/value.ts";

/** The handshake's `conf` and `context`, in the shapes that Storm sends. */
export interface Introduction {
  readonly conf: Exact;
  readonly context: Exact;
}

/** Storm's conf lacks these unless they are set, and a client's own default applies only to an absent key. */
const ABSENT_BY_DEFAULT = ["topology.subprocess.timeout.secs", "topology.multilang.serializer", STORM_CONSUMERS];

/** What each task of a component is told about the topology. */
export function introducer(
  spec: TopologySpec,
  component: ComponentSpec,
  runId: string,
): (task: number) => Introduction {
  const defaults = Object.entries(SETTINGS)
    .filter(([key]) => !key.startsWith("shamal.") && !ABSENT_BY_DEFAULT.includes(key))
    .map(([key, { fallback }]) => [key, fallback]);
  const conf = { ...Object.fromEntries(defaults), "storm.id": runId, ...configOf(spec, component) };
  const tasks = [...layOutTasks(spec)].flatMap(([id, taskIds]) => taskIds.map((task): Entry => [String(task), id]));
  const outgoing = spec.components.flatMap(({ id, inputs }) =>
    inputs.filter(({ from }) => from === component.id).map(({ stream, grouping }) => [stream, id, grouping] as const),
  );
  const sources = spec.components.filter(({ id }) => component.inputs.some(({ from }) => from === id));
  const context = {
    componentid: component.id,
    "task->component": new OrderedObject(tasks),
    streams: component.streams.map(({ id }) => id),
    "stream->outputfields": fieldsByStream(component),
    "stream->target->grouping": groupingTable(outgoing),
    "source->stream->grouping": groupingTable(
      component.inputs.map(({ from, stream, grouping }) => [from, stream, grouping]),
    ),
    "source->stream->fields": Object.fromEntries(sources.map((source) => [source.id, fieldsByStream(source)])),
  };
  return (taskid) => ({ conf, context: { taskid, ...context } });
}

/** A program inside a task is told of its own tuples, not of those of its component. */
export function asProgram({ conf, context }: Introduction, inputFields: readonly string[]): Introduction {
  const own = {
    "stream->target->grouping": {},
    "source->stream->grouping": { [PROGRAM_SOURCE]: { default: describe({ type: "shuffle" }) } },
    "source->stream->fields": { [PROGRAM_SOURCE]: { default: inputFields } },
  };
  return { conf, context: { ...(context as object), ...own } };
}

/** Reads a handshake's `context`, which another host may have left parts out of. */
export function placeIn(exact: Exact | undefined) {
  type Table<T> = Readonly<Record<string, T | undefined>> | undefined;
  const context = toPlain(exact ?? {}) as Readonly<Record<string, unknown>>;
  const components = (context["task->component"] as Table<string>) ?? {};
  const taskId = Number(context.taskid);
  const componentId = String(context.componentid ?? components[taskId]);
  const tasksOf = (id: string) =>
    Object.keys(components)
      .filter((task) => components[task] === id)
      .map(Number);
  return {
    componentId,
    taskId,
    taskIndex: tasksOf(componentId).indexOf(taskId),
    taskCount: tasksOf(componentId).length,
    tasksOf,
    subscribersOf: (stream: string) =>
      Object.keys((context["stream->target->grouping"] as Table<object>)?.[stream] ?? {}),
    /** Its own fields by stream, if it is told of them. */
    outputs: context["stream->outputfields"] as Readonly<Record<string, readonly string[]>> | undefined,
    fieldsOf: (id: string, stream: string) =>
      (context["source->stream->fields"] as Table<Table<string[]>>)?.[id]?.[stream] ?? [],
  };
}

function fieldsByStream({ streams }: ComponentSpec): Exact {
  return Object.fromEntries(streams.map(({ id, fields }) => [id, fields]));
}

function groupingTable(rows: readonly (readonly [outer: string, inner: string, grouping: GroupingSpec])[]): Exact {
  const inner = (key: string) =>
    rows.filter(([outer]) => outer === key).map(([, name, each]) => [name, describe(each)]);
  return Object.fromEntries(rows.map(([outer]) => [outer, Object.fromEntries(inner(outer))]));
}

function describe(grouping: GroupingSpec): Exact {
  if (grouping.type === "fields") return { type: "FIELDS", fields: grouping.fields };
  if (grouping.type === "global") return { type: "FIELDS", fields: [] };
  if (grouping.type === "partial-key" || grouping.type === "custom") return { type: "CUSTOM_SERIALIZED" };
  return { type: grouping.type.toUpperCase().replaceAll("-", "_") };
}
