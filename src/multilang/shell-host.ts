import type { Clock } from "../engine/clock.ts";
import { describeError, TaskError } from "../engine/errors.ts";
import type { HostContext, HostedBolt, HostedCode, HostedSpout } from "../engine/hosting.ts";
import type { LogSink } from "../engine/log.ts";
import { TaskLog } from "../engine/task-log.ts";
import { configOf, settingsOf } from "../topology/settings.ts";
import type { ComponentSpec, ShellSpec, TopologySpec } from "../topology/spec.ts";
import { sayWhichAdapters } from "./adapter-notice.ts";
import { runBuild } from "./build.ts";
import type { ConversationOptions } from "./conversation.ts";
import { withDebugger } from "./debugger.ts";
import { introducer } from "./handshake.ts";
import type { JobOptions } from "./job.ts";
import { type Launch, launchOf } from "./launch.ts";
import { commandSpout } from "./lines/command-spout.ts";
import { FilterBolt } from "./lines/filter-bolt.ts";
import { Nursery } from "./nursery.ts";
import { ShellBolt } from "./shell-bolt.ts";
import { ShellSpout } from "./shell-spout.ts";
import { Recorder } from "./solo/recorder.ts";
import { Suspects } from "./suspects.ts";
import { Reloader } from "./watch/reloader.ts";
import { SwappableBolt } from "./watch/swappable-bolt.ts";
import { SwappableSpout } from "./watch/swappable-spout.ts";

export interface ShellHostOptions {
  /** An absolute path. */
  readonly resources: string;
  readonly log: LogSink;
  /** A folder that gets each child's input. */
  readonly record?: string | undefined;
  /** Whether saving a child's code swaps it. */
  readonly watch?: boolean | undefined;
}

type ShellComponent = ComponentSpec & { readonly shell: ShellSpec };

/** Turns a topology's shell components into components that the engine runs like any other. */
export class ShellHost {
  readonly code = new Map<string, HostedCode>();
  readonly #spec: TopologySpec;
  readonly #clock: Clock;
  readonly #options: ShellHostOptions;
  readonly #components: readonly ShellComponent[];
  readonly #nursery = new Nursery();
  readonly #recorder: Recorder | undefined;
  readonly #reloaders = new Map<ShellComponent, Reloader>();
  readonly #lifetime = new AbortController();
  /** In the shape of Storm's topology ids. */
  readonly #runId: string;

  constructor(spec: TopologySpec, clock: Clock, options: ShellHostOptions) {
    this.#spec = spec;
    this.#clock = clock;
    this.#options = options;
    this.#runId = `${spec.name}-1-${Math.floor(Date.now() / 1000)}`;
    this.#recorder = options.record === undefined ? undefined : new Recorder(options.record);
    this.#components = spec.components.filter(
      (component): component is ShellComponent => component.shell !== undefined,
    );
    for (const component of this.#components) {
      this.code.set(component.id, component.shell.lines ? this.#lineCode(component) : this.#multilangCode(component));
    }
  }

  /** Runs each distinct build, and starts watching. Rejects with a `TaskError`, unless `signal` has ended the build. */
  async prepare(signal: AbortSignal): Promise<void> {
    sayWhichAdapters(this.#spec, this.#options);
    const done = new Set<string>();
    for (const component of this.#components) {
      const launch = this.#buildLaunch(component);
      const key = JSON.stringify([launch?.command, launch?.cwd, component.shell.env]);
      if (!launch || done.has(key) || signal.aborted) continue;
      done.add(key);
      await runBuild({ ...this.#jobOptions(component), launch, signal }).catch((cause) => {
        if (!signal.aborted) throw new TaskError(`${component.id} could not start: ${describeError(cause)}`, { cause });
      });
    }
    for (const [component, reloader] of this.#reloaders) {
      void reloader.watch(this.#jobOptions(component), this.#buildLaunch(component));
    }
  }

  close(): Promise<void> {
    this.#lifetime.abort();
    return this.#nursery.close();
  }

  #multilangCode(component: ShellComponent): HostedCode {
    const { role, shell } = component;
    const introduce = introducer(this.#spec, component, this.#runId);
    const launch = this.#launch(component);
    const conversation = ({ settings, taskId, clock, log, abort }: HostContext): ConversationOptions => {
      return { launch, introduction: introduce(taskId), nursery: this.#nursery, settings, clock, log, abort };
    };
    const header = ({ taskId }: HostContext) => ({
      role,
      command: shell.command,
      cwd: launch.cwd,
      env: shell.env,
      ...introduce(taskId),
    });
    const recorder = this.#recorder;
    const reloader = this.#options.watch ? new Reloader() : undefined;
    if (reloader) this.#reloaders.set(component, reloader);

    if (role === "spout") {
      const plain = (context: HostContext) => new ShellSpout(context, conversation(context));
      const child = (context: HostContext) => recorder?.spout(context, header(context), plain) ?? plain(context);
      return spoutCode((context) => reloader?.enlist(new SwappableSpout(context, child), context) ?? child(context));
    }
    const suspects = new Suspects();
    const plain = (context: HostContext) => new ShellBolt(context, conversation(context), suspects);
    const child = (context: HostContext) => recorder?.bolt(context, header(context), plain) ?? plain(context);
    return boltCode((context) => reloader?.enlist(new SwappableBolt(context, child), context) ?? child(context));
  }

  #lineCode(component: ShellComponent): HostedCode {
    const shared = {
      ...this.#jobOptions(component),
      format: component.shell.lines ?? "text",
      fields: component.streams[0]?.fields,
    };
    const optionsFor = ({ log, signal }: HostContext) => ({ ...shared, log, signal });
    return component.role === "spout"
      ? spoutCode((context) => commandSpout(context, optionsFor(context)))
      : boltCode((context) => new FilterBolt(context, optionsFor(context)));
  }

  #launch(component: ShellComponent): Launch {
    const settings = settingsOf(configOf(this.#spec, component));
    const launch = launchOf(component.shell, this.#options.resources, settings);
    return settings["shamal.debug"] ? withDebugger(launch) : launch;
  }

  #buildLaunch(component: ShellComponent): Launch | undefined {
    const { build } = component.shell;
    return build && { ...this.#launch(component), command: build };
  }

  #jobOptions(component: ShellComponent): JobOptions {
    const log = new TaskLog(this.#options.log, this.#clock, component.id, undefined);
    return {
      launch: this.#launch(component),
      nursery: this.#nursery,
      clock: this.#clock,
      log,
      signal: this.#lifetime.signal,
    };
  }
}

function spoutCode(create: (context: HostContext) => HostedSpout): HostedCode {
  return { role: "spout", create };
}

function boltCode(create: (context: HostContext) => HostedBolt): HostedCode {
  return { role: "bolt", acking: "manual", concurrency: 1, ordered: true, create };
}
