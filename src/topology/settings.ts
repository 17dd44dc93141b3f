import { toPlain } from "../values/admit.ts";
import { DEFAULT_MAX_DEPTH, HIGHEST_MAX_DEPTH, type Value } from "../values/value.ts";
import type { Config } from "./component.ts";
import {
  flag,
  httpUrl,
  type Kind,
  MAX_SECS,
  mapList,
  milliseconds,
  port,
  rate,
  seconds,
  serializer,
  store,
  storeList,
  text,
  textList,
  textMap,
  whole,
} from "./setting-kinds.ts";
import type { ComponentSpec, ConfigSpec, TopologySpec } from "./spec.ts";
import type { StoreSpec } from "./state-store.ts";

type Scope = "topology" | "component";

function setting<T extends Value, Default extends T | null>(
  scope: Scope,
  type: Kind<T>,
  fallback: Default,
  description: string,
) {
  return { scope, type, fallback: fallback as null extends Default ? T | null : T, description };
}

/** Every config key that Shamal acts on. Validation, defaults and docs/configuration.md all come from here. */
export const SETTINGS = {
  "topology.message.timeout.secs": setting(
    "topology",
    seconds,
    30,
    "A tracked tuple fails if its tree is not done in this time.",
  ),
  "topology.enable.message.timeouts": setting(
    "topology",
    flag,
    true,
    "When false, a tracked tuple waits for its verdict for ever.",
  ),
  "topology.acker.executors": setting(
    "topology",
    whole(0),
    null,
    "0 turns tracking off: an emit with an id is acked at once. Any other number only reserves task ids. Unset: one per worker.",
  ),
  "topology.workers": setting(
    "topology",
    whole(1),
    1,
    "The processes that the tasks are spread over. `--workers` sets it.",
  ),
  "topology.max.spout.pending": setting(
    "component",
    whole(0),
    null,
    "Tracked tuples without a verdict at which a spout task is no longer asked for more. Unset or 0: 100,000. In Trident: the batches in flight, by default 4.",
  ),
  "topology.tasks": setting("component", whole(1), null, "A component's task count. Unset: its parallelism."),
  "topology.max.task.parallelism": setting("component", whole(1), null, "Caps a component's task count."),
  "topology.tick.tuple.freq.secs": setting("component", seconds, null, "Sends each task of a bolt a tick this often."),
  "topology.executor.receive.buffer.size": setting(
    "topology",
    whole(1),
    32768,
    "The most tuples in a task's queue before its senders are slowed. A slow task's queue is kept shorter.",
  ),
  "topology.sleep.spout.wait.strategy.time.ms": setting(
    "component",
    milliseconds,
    1,
    "The pause after a `next` that emitted nothing.",
  ),
  "topology.disable.loadaware.messaging": setting(
    "topology",
    flag,
    false,
    "When true, a shuffle takes tasks strictly in turn, and so goes at the pace of the slowest.",
  ),
  "topology.debug": setting("component", flag, false, "Logs every emit, ack and fail."),
  "topology.environment": setting("topology", textMap, null, "Environment variables for every child."),
  "topology.subprocess.timeout.secs": setting(
    "component",
    seconds,
    null,
    "A child that owes an answer and is silent this long is replaced. Unset: `supervisor.worker.timeout.secs`.",
  ),
  "supervisor.worker.timeout.secs": setting("topology", seconds, 30, "Stands in for an unset subprocess timeout."),
  "topology.multilang.serializer": setting(
    "component",
    serializer,
    null,
    "`json` or `msgpack`, as the child expects. Unset: JSON, unless the command is `streamparse_run -s msgpack`.",
  ),
  "drpc.http.port": setting("topology", port, 3774, "Where [DRPC](drpc.md) takes HTTP. 0: a free port. -1: nowhere."),
  "drpc.port": setting(
    "topology",
    port,
    3772,
    "Where DRPC takes Thrift, likewise. `run` leaves it closed if only `drpc.http.port` is set.",
  ),
  "drpc.servers": setting("topology", textList, null, "On a cluster, the hosts that run `shamal drpc`."),
  "drpc.invocations.port": setting("topology", whole(1, 65_535), 3773, "Where workers reach those hosts."),
  "drpc.request.timeout.secs": setting("topology", seconds, 600, "How long a DRPC caller waits for an answer."),
  "drpc.queue.size": setting(
    "topology",
    whole(1),
    1024,
    "The requests to one DRPC function that may wait for a spout. More are refused.",
  ),
  "drpc.max_buffer_size": setting("topology", whole(1, 2 ** 28), 2 ** 20, "The most bytes in a DRPC call's arguments."),
  "shamal.drpc.bind": setting(
    "topology",
    text,
    "127.0.0.1" as string,
    "The address on which `run` serves DRPC. Any other than loopback needs `SHAMAL_SECRET`, or the next key.",
  ),
  "shamal.drpc.open": setting("topology", flag, false, "Accepts that whoever reaches that address may call."),
  "shamal.drpc.function": setting(
    "component",
    text,
    null,
    "The function that a DRPC spout serves. The spout sets this.",
  ),
  "shamal.ui.bind": setting(
    "topology",
    text,
    "127.0.0.1" as string,
    "The address on which `run --ui` listens. Any other than loopback needs `SHAMAL_SECRET`, or the next key.",
  ),
  "shamal.ui.open": setting(
    "topology",
    flag,
    false,
    "Accepts that whoever reaches that address may read and stop the run.",
  ),
  "shamal.ui.hosts": setting(
    "topology",
    textList,
    null,
    "Further names by which the UI [may be called](rest.md#behind-a-proxy).",
  ),
  "shamal.trace.per.sec": setting(
    "component",
    rate,
    1 as number,
    "How many tuples of each task of a spout are [traced](tracing.md) in a second. 0: none.",
  ),
  "shamal.trace.otlp.endpoint": setting(
    "topology",
    httpUrl,
    null,
    "An OpenTelemetry collector that [gets the traces](metrics.md#exporting-traces), by OTLP over HTTP.",
  ),
  "shamal.metrics.consumers": setting(
    "topology",
    mapList,
    null,
    "[Metrics consumers](metrics.md#consumers): each has a `command` or `log: true`, and may have a `whitelist` or a `blacklist`.",
  ),
  "topology.metrics.consumer.register": setting(
    "topology",
    mapList,
    null,
    "Storm's metrics consumers. `LoggingMetricsConsumer` works, and any other `class` has no effect.",
  ),
  "topology.builtin.metrics.bucket.size.secs": setting(
    "topology",
    seconds,
    60 as number,
    "How often metrics consumers get a report.",
  ),
  "shamal.hooks": setting(
    "topology",
    flag,
    false,
    "Whether the topology's [hooks](metrics.md#hooks) run. Declaring one sets it.",
  ),
  "shamal.strict": setting(
    "topology",
    flag,
    false,
    "Stops the run at a child's first mistake that Storm would not survive. `--strict` sets it.",
  ),
  "shamal.use.adapters": setting(
    "component",
    flag,
    false,
    "Puts Shamal's adapters in place of a child's own storm.py, storm.rb or storm.js, and beneath pystorm. `--use-adapters` sets it.",
  ),
  "shamal.python.requirements": setting(
    "topology",
    text,
    null,
    "A `requirements.txt`, in or beside the resources folder, whose libraries are installed before Python children start.",
  ),
  "shamal.ruby.gemfile": setting("topology", text, null, "A `Gemfile`, likewise."),
  "shamal.placement.hosts": setting(
    "component",
    textList,
    null,
    "On a Shamal cluster, a component runs only on supervisors with one of these host names.",
  ),
  "shamal.placement.tags": setting(
    "component",
    textList,
    null,
    "On a Shamal cluster, a component runs only on supervisors that have all of these tags.",
  ),
  "shamal.placement.each": setting(
    "component",
    flag,
    false,
    "On a Shamal cluster, a component has one task on each supervisor that it may run on, whatever its parallelism.",
  ),
  "shamal.debug": setting(
    "component",
    flag,
    false,
    "Suspends a component's timeouts, and those of the trees that pass through it. `--debug` sets it.",
  ),
  "shamal.record.max.bytes": setting(
    "component",
    whole(4096, 2 ** 28),
    16 * 2 ** 20,
    "The size at which a child's recording loses its older half.",
  ),
  "shamal.value.max.depth": setting(
    "topology",
    whole(1, HIGHEST_MAX_DEPTH),
    DEFAULT_MAX_DEPTH,
    "How deeply a value may nest.",
  ),
  "shamal.queue.max.bytes": setting(
    "topology",
    whole(1),
    16 * 2 ** 20,
    "The size of the tuples in a task's queue at which its senders are slowed.",
  ),
  "shamal.cycle.max.queued": setting(
    "topology",
    whole(1),
    1_000_000,
    "Queued tuples beyond which an edge that closes a cycle fails what it carries.",
  ),
  "shamal.spout.idle.max.ms": setting(
    "component",
    milliseconds,
    250,
    "The pause between calls of `next` is 1% of the time that a spout has been idle, up to this.",
  ),
  "shamal.restart.backoff.ms": setting(
    "component",
    milliseconds,
    50,
    "The pause before a crashed task restarts. Each crash doubles it, and each second of running halves it.",
  ),
  "shamal.restart.backoff.max.ms": setting("component", milliseconds, 5000, "The longest pause before a restart."),
  "shamal.subprocess.start.timeout.secs": setting(
    "component",
    seconds,
    600,
    "How long a child may take from its launch to its first answer after the handshake.",
  ),
  "shamal.subprocess.stop.timeout.secs": setting(
    "component",
    seconds,
    3,
    "How long a child has to exit after its input is closed. One that still holds tuples gets the message timeout.",
  ),
  "shamal.multilang.batching": setting("component", flag, true, "Offers the batched dialect in the handshake."),
  "shamal.multilang.max.frame.bytes": setting(
    "component",
    whole(1024, 2 ** 28),
    64 * 2 ** 20,
    "The largest message that a child may send.",
  ),
  "shamal.multilang.max.unread": setting(
    "component",
    whole(1),
    4096,
    "The most tuples written to a bolt's child that it has not read. A slow child is sent fewer.",
  ),
  "shamal.multilang.max.unsettled": setting(
    "component",
    whole(1),
    10_000,
    "Tuples that a child may hold without a verdict before its input pauses. Raised, with a warning, if no verdict comes.",
  ),
  "shamal.multilang.spout.activation": setting(
    "component",
    flag,
    true,
    "When false, `activate` and `deactivate` are left out, for spouts that predate them.",
  ),
  "shamal.multilang.spout.pipelining": setting(
    "component",
    flag,
    null,
    "Sends a plain spout several commands at a time. Unset: only if its script imports storm.py, storm.rb, pystorm or streamparse.",
  ),
  "shamal.state": setting(
    "component",
    flag,
    false,
    "Says that this component keeps state: keys reach it by partition, and a cluster keeps it where its state is.",
  ),
  "shamal.state.store": setting(
    "component",
    store,
    "lmdb" as StoreSpec,
    'Where state is kept: "lmdb", "memory", or a map with the `type` and the options of another store.',
  ),
  "shamal.state.keyed": setting(
    "component",
    flag,
    false,
    "Says that this bolt has [a dictionary of state](keyed-state.md). Its option `state` sets this.",
  ),
  "shamal.state.ttl.ms": setting(
    "component",
    whole(1),
    null,
    "How long a key of a bolt's state lives after its last change. The option `state.ttl` sets this.",
  ),
  "shamal.state.cache.bytes": setting(
    "component",
    whole(1),
    32 * 2 ** 20,
    "Roughly how much of its state a task keeps in memory. A key counts as its text, its value's, and 160 bytes.",
  ),
  "shamal.state.opens": setting(
    "component",
    storeList,
    null,
    'The stores in which a component opens tables of its own. "default" stands for `shamal.state.store`. A cluster needs to know.',
  ),
  "shamal.state.dir": setting(
    "topology",
    text,
    null,
    "The folder of the `lmdb` store. Unset: `.shamal/state/NAME`. `--state-dir` sets it, and a Shamal cluster ignores it.",
  ),
  "shamal.state.abandoned": setting(
    "topology",
    textList,
    null,
    "On a Shamal cluster, the ids of supervisors whose part of this topology's state is [given up](state.md#on-a-cluster).",
  ),
  "shamal.trident": setting(
    "component",
    flag,
    false,
    "Says that this component is part of a [Trident](trident.md) topology. Trident sets it.",
  ),
  "topology.trident.batch.emit.interval.millis": setting(
    "topology",
    whole(0, MAX_SECS * 1000),
    0 as number,
    "The least time between the starts of two Trident batches. At 0, a batch starts as soon as a spout has rows.",
  ),
  "shamal.poison.max.crashes": setting(
    "component",
    whole(1),
    3,
    "How often a tuple, delivered alone, may crash a child before it takes the dead-letter route.",
  ),
  "shamal.dead.letter.stream": setting(
    "component",
    text,
    null,
    "A stream of this bolt, declared with two fields, that gets a poison tuple's values and the error.",
  ),
  "shamal.dead.letter.file": setting(
    "component",
    text,
    null,
    "A file that gets a JSON line for each poison tuple. Relative to the working directory.",
  ),
} as const;

export type SettingKey = keyof typeof SETTINGS;
export type Settings = { readonly [Key in SettingKey]: (typeof SETTINGS)[Key]["fallback"] };

export function isSettingKey(key: string): key is SettingKey {
  return Object.hasOwn(SETTINGS, key);
}

/** The config that a component sees. As in Storm, it cannot override a setting of the whole topology. */
export function configOf(spec: TopologySpec, component?: ComponentSpec): ConfigSpec {
  const own = Object.entries(component?.config ?? {}).filter(
    ([key]) => !isSettingKey(key) || SETTINGS[key].scope === "component",
  );
  return { ...spec.config, "topology.name": spec.name, ...Object.fromEntries(own) };
}

export function plainConfig(config: ConfigSpec): Config {
  return Object.fromEntries(Object.entries(config).map(([key, value]) => [key, toPlain(value)]));
}

/** The settings in a validated config, with defaults for those that are absent or null. */
export function settingsOf(config: ConfigSpec): Settings {
  const entries = Object.entries(SETTINGS).map(([key, { fallback }]) => [key, toPlain(config[key] ?? fallback)]);
  return Object.fromEntries(entries);
}

export function subprocessTimeoutSecs(settings: Settings): number {
  if (settings["shamal.debug"]) return MAX_SECS;
  return settings["topology.subprocess.timeout.secs"] ?? settings["supervisor.worker.timeout.secs"];
}

export function startTimeoutSecs(settings: Settings): number {
  return settings["shamal.debug"] ? MAX_SECS : settings["shamal.subprocess.start.timeout.secs"];
}
