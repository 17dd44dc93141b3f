import type { CustomGrouping } from "../topology/component.ts";
import { configOf, plainConfig, settingsOf } from "../topology/settings.ts";
import type { ComponentSpec, InputSpec, TopologySpec } from "../topology/spec.ts";
import { suggest } from "../topology/suggest.ts";
import { layOutTasks } from "../topology/task-layout.ts";
import { BoltTask } from "./bolt-task.ts";
import type { Clock } from "./clock.ts";
import type { Graph } from "./graph.ts";
import type { HostedCode, Services } from "./hosting.ts";
import type { Receiver } from "./inbox.ts";
import { TaskMetrics } from "./insight/task-metrics.ts";
import type { Tracer } from "./insight/tracer.ts";
import type { LogSink } from "./log.ts";
import type { Observer } from "./observer.ts";
import { Outlet, Outlets } from "./outlet.ts";
import type { Peers } from "./peers.ts";
import type { Random } from "./random.ts";
import { Scheduler } from "./scheduler.ts";
import { SpoutTask } from "./spout-task.ts";
import type { Task } from "./task.ts";
import { TaskLog } from "./task-log.ts";
import { locator } from "./timeouts.ts";

export interface EngineOptions {
  /** Already validated. */
  readonly spec: TopologySpec;
  /** By component id. */
  readonly code: ReadonlyMap<string, HostedCode>;
  readonly groupings: ReadonlyMap<string, CustomGrouping>;
  readonly resources: string;
  /** Default: the topology's name. */
  readonly topologyId?: string | undefined;
  readonly clock: Clock;
  /** The time of ticks, message timeouts and `context.now`, which a test may hold still while children run. */
  readonly timeline: Clock;
  readonly random: Random;
  readonly log: LogSink;
  readonly services: Services;
  /** Absent when every task runs here. */
  readonly peers?: Peers | undefined;
  /** Without one, no tuple is sampled. */
  readonly tracer?: Tracer | undefined;
  readonly observe?: ((component: ComponentSpec) => Observer) | undefined;
}

/** What a task may ask of the engine that it runs in. */
interface Run {
  abort(error: Error): void;
  hasInputEnded(): boolean;
}

/** Makes this worker's tasks and connects their streams. The result is in graph order. */
export function assemble(options: EngineOptions, graph: Graph, run: Run): Map<string, Task[]> {
  const { spec, resources, clock, timeline, random, peers, services, tracer } = options;
  const { abort, hasInputEnded } = run;
  const isLocal = (taskId: number) => peers?.isLocal(taskId) ?? true;
  const scheduler = new Scheduler(clock, timeline);
  const layout = layOutTasks(spec);
  const now = () => timeline.now();
  const ids = spec.components.map(({ id }) => id);

  function tasksOf(id: string): readonly number[] {
    const taskIds = layout.get(id);
    if (!taskIds) throw new Error(`there is no component "${id}". ${suggest(id, ids)}`);
    return [...taskIds];
  }

  function createTasks(component: ComponentSpec): Task[] {
    const { id: componentId, streams } = component;
    const exactConfig = configOf(spec, component);
    const settings = settingsOf(exactConfig);
    const shared = {
      componentId,
      topologyId: options.topologyId ?? spec.name,
      config: plainConfig(exactConfig),
      settings,
      resources,
      clock,
      timeline,
      now,
      tasksOf,
    };
    const code = options.code.get(componentId) as HostedCode;
    return tasksOf(componentId).flatMap((taskId, taskIndex, { length: taskCount }) => {
      if (!isLocal(taskId)) return [];
      const origins = streams.map(({ id, fields }) => ({ component: componentId, stream: id, task: taskId, fields }));
      const outlets = new Outlets(origins.map((origin) => new Outlet(origin, settings["shamal.value.max.depth"])));
      const log = new TaskLog(options.log, clock, componentId, taskId);
      const context = { ...shared, taskId, taskIndex, taskCount, log, metrics: new TaskMetrics(log), hasInputEnded };
      const setup = {
        component,
        outlets,
        scheduler,
        random,
        context,
        services,
        abort,
        tracer,
        observer: options.observe?.(component),
      };
      return code.role === "spout" ? new SpoutTask(setup, code) : new BoltTask(setup, code);
    });
  }

  function connect(subscriber: ComponentSpec, { from, stream, grouping }: InputSpec): void {
    const senders = tasks.get(from) ?? [];
    if (senders.length === 0) return;
    const closesCycle = graph.closesCycle(from, subscriber.id);
    const all = tasksOf(subscriber.id);
    const taskIds = grouping.type === "local-or-shuffle" && all.some(isLocal) ? all.filter(isLocal) : all;
    const settings = settingsOf(configOf(spec, subscriber));
    const targets = taskIds.map((taskId) => {
      const receiver = receivers.get(taskId) ?? (peers as Peers).receiverFor(taskId, settings, scheduler);
      receivers.set(taskId, receiver);
      return { receiver, closesCycle };
    });
    const custom = grouping.type === "custom" ? options.groupings.get(grouping.name) : undefined;
    const steers = !settings["topology.disable.loadaware.messaging"];
    const subscription = {
      subscriber: subscriber.id,
      grouping,
      custom,
      steers,
      keepsState: settings["shamal.state"],
      targets,
    };
    for (const sender of senders) {
      sender.outlets.get(stream).subscribe(subscription, random);
      // Back pressure round a cycle would be a deadlock.
      if (!closesCycle) for (const { receiver } of targets) sender.feed(receiver);
    }
  }

  const tasks = new Map(graph.order.map((component) => [component.id, createTasks(component)]));
  const bolts = [...tasks.values()].flat().filter((task) => task instanceof BoltTask);
  const inboxes = new Map(bolts.map(({ id, inbox }) => [id, inbox]));
  const receivers = new Map<number, Receiver>(inboxes);
  for (const component of spec.components) for (const input of component.inputs) connect(component, input);
  const isLoading = () => bolts.some(({ state, proven }) => state === "starting" || (state === "waiting" && !proven));
  peers?.attach({ scheduler, inboxes, tracer, locate: locator(bolts, peers), isLoading });
  return tasks;
}
