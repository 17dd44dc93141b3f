import process from "node:process";
import type { Clock } from "../../engine/clock.ts";
import type { Choice } from "../../engine/groupings.ts";
import type { HostedCode } from "../../engine/hosting.ts";
import { noDrpc, noPrograms } from "../../engine/hosting.ts";
import type { Receiver } from "../../engine/inbox.ts";
import { TaskMetrics } from "../../engine/insight/task-metrics.ts";
import { LOG_LEVELS, type LogRecord } from "../../engine/log.ts";
import { Outlet, Outlets } from "../../engine/outlet.ts";
import { Random } from "../../engine/random.ts";
import { Scheduler } from "../../engine/scheduler.ts";
import type { TaskSetup } from "../../engine/task.ts";
import { TaskLog } from "../../engine/task-log.ts";
import type { EngineTuple } from "../../engine/tuple.ts";
import { StateHost } from "../../state/state-host.ts";
import { plainConfig, settingsOf } from "../../topology/settings.ts";
import type { ComponentSpec, ConfigSpec } from "../../topology/spec.ts";
import { encodeValuesJson } from "../../values/json-encode.ts";
import type { Exact, Values } from "../../values/value.ts";
import type { Message } from "../frames.ts";
import { placeIn } from "../handshake.ts";
import { metricsCommand } from "../metrics-command.ts";

export type Declared = Pick<ComponentSpec, "role" | "streams" | "config">;
export type Servable = Declared & { readonly code: HostedCode };

/** The conversation with the host, from the child's side. */
export interface Host {
  readonly handshake: Message;
  readonly clock: Clock;
  send(message: Exact): void;
  abort(error: Error): void;
}

/** A native component, run by an engine task whose neighbours are the host. */
export interface Served {
  start(): Promise<void>;
  hear(message: Message): void;
  stop(): Promise<void>;
}

/** Takes a tuple that the component has emitted, with the fields of its `emit` message. */
export type Outgoing = (tuple: EngineTuple, emit: Readonly<Record<string, Exact>>) => void;

export function setupFor(definition: Declared, host: Host, outgoing: Outgoing): TaskSetup {
  const { clock, abort, handshake } = host;
  const { componentId: id, taskId, taskIndex, taskCount, tasksOf } = placeIn(handshake.context);
  const { role, streams } = definition;
  const conf = { ...definition.config, ...(handshake.conf as ConfigSpec) };
  // The host does the tracking that its config asks for, and the task must not do it a second time.
  const settings = settingsOf({ ...conf, "topology.acker.executors": 1, "topology.debug": false });
  const sink = ({ level, message }: LogRecord) =>
    host.send(
      level === "error"
        ? { command: "error", msg: message }
        : { command: "log", msg: message, level: LOG_LEVELS.indexOf(level) },
    );
  const log = new TaskLog(sink, clock, id, taskId);
  const metrics = new TaskMetrics(log);
  // Storm dies of a name that was not registered in Java.
  if (handshake.shamal) metrics.onRecord = (...record) => host.send(metricsCommand(...record));
  const place = { componentId: id, taskId, taskIndex, taskCount, tasksOf, resources: process.cwd() };
  const outlets = streams.map(
    ({ id: stream, fields }) =>
      new HostOutlet({ component: id, stream, task: taskId, fields }, settings["shamal.value.max.depth"], outgoing),
  );
  return {
    component: { id, role, streams, inputs: [], parallelism: 1, config: conf },
    outlets: new Outlets(outlets),
    scheduler: new Scheduler(clock, clock),
    random: new Random(crypto.getRandomValues(new Int32Array(3))),
    context: {
      ...place,
      topologyId: String(conf["storm.id"]),
      config: plainConfig(conf),
      settings,
      log,
      metrics,
      clock,
      timeline: clock,
      now: () => clock.now(),
      hasInputEnded: () => false,
    },
    services: {
      openTable: new StateHost(String(conf["topology.name"])).openTable,
      openDrpc: noDrpc,
      createProgram: noPrograms,
    },
    abort,
  };
}

/** Leaves routing to the host. `emit` cannot wait for its reply, so it returns no task ids but a direct one. */
class HostOutlet extends Outlet {
  readonly #outgoing: Outgoing;

  constructor(origin: Outlet["origin"], maxDepth: number, outgoing: Outgoing) {
    super(origin, maxDepth);
    this.#outgoing = outgoing;
  }

  override choose(values: Values, task: number | undefined): Choice {
    // Throws for bytes while the emit that is to blame is still on the stack.
    encodeValuesJson(values);
    const emit = {
      command: "emit",
      stream: this.origin.stream,
      tuple: values,
      need_task_ids: false,
      ...(task !== undefined && { task }),
    };
    const receiver = { push: (tuple: EngineTuple) => this.#outgoing(tuple, emit) } as Receiver;
    return { targets: [{ receiver, closesCycle: false }], taskIds: task === undefined ? [] : [task] };
  }
}
