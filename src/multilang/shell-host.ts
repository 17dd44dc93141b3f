import type { Clock } from "../engine/clock.ts";
import { delegate } from "../engine/delegate.ts";
import { describeError, TaskError } from "../engine/errors.ts";
import {
  boltCode,
  type HostContext,
  type HostedBolt,
  type HostedCode,
  type Services,
  spoutCode,
} from "../engine/hosting.ts";
import type { LogSink } from "../engine/log.ts";
import { TaskLog } from "../engine/task-log.ts";
import { withPrograms } from "../topology/programs.ts";
import { configOf, plainConfig, settingsOf } from "../topology/settings.ts";
import type { ComponentSpec, ShellSpec, TopologySpec } from "../topology/spec.ts";
import { sayWhichAdapters } from "./adapter-notice.ts";
import { runBuild } from "./build.ts";
import type { ConversationOptions } from "./conversation.ts";
import { withDebugger } from "./debugger.ts";
import { asProgram, introducer } from "./handshake.ts";
import type { JobOptions } from "./job.ts";
import { type Launch, launchOf } from "./launch.ts";
import { provideLibraries } from "./libraries.ts";
import { lineCode } from "./lines/line-code.ts";
import { Nursery } from "./nursery.ts";
import { ShellBolt } from "./shell-bolt.ts";
import { ShellSpout } from "./shell-spout.ts";
import { Recorder } from "./solo/recorder.ts";
import { TaskState } from "./state/task-state.ts";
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
  /** What children see as `storm.id`. */
  readonly topologyId?: string | undefined;
  /** Whether another process has run the builds, and given the advice that a run gives once. */
  readonly isBuilt?: boolean | undefined;
}

/** In the shape of Storm's topology ids. */
export function topologyIdOf({ name }: TopologySpec): string {
  return `${name}-1-${Math.floor(Date.now() / 1000)}`;
}

type ShellComponent = ComponentSpec & { readonly shell: ShellSpec; readonly program?: string };
type ChildContext = HostContext & { readonly inputFields?: readonly string[] };

/** Turns a topology's shell components into components that the engine runs like any other. */
export class ShellHost {
  readonly code = new Map<string, HostedCode>();
  readonly #spec: TopologySpec;
  readonly #written: TopologySpec;
  readonly #clock: Clock;
  readonly #options: ShellHostOptions;
  readonly #components: readonly ShellComponent[];
  readonly #programs = new Map<ShellComponent, HostedCode>();
  readonly #nursery = new Nursery();
  readonly #recorder: Recorder | undefined;
  readonly #reloaders = new Map<ShellComponent, Reloader>();
  readonly #launches = new Map<ShellComponent, Launch>();
  readonly #lifetime = new AbortController();
  readonly #runId: string;

  /** `written` is the spec before its secrets were resolved, which is what a recording keeps. */
  constructor(spec: TopologySpec, clock: Clock, options: ShellHostOptions, written = spec) {
    this.#spec = spec;
    this.#written = written;
    this.#clock = clock;
    this.#options = options;
    this.#runId = options.topologyId ?? topologyIdOf(spec);
    this.#recorder = options.record === undefined ? undefined : new Recorder(options.record);
    this.#components = spec.components
      .flatMap(withPrograms)
      .filter((component): component is ShellComponent => component.shell !== undefined);
    for (const component of this.#components) {
      const { id, shell } = component;
      const code = shell.lines ? lineCode(component, this.#jobOptions(component)) : this.#multilangCode(component);
      if (component.program === undefined) this.code.set(id, code);
      else this.#programs.set(component, code);
    }
  }

  readonly createProgram: Services["createProgram"] = (task, name, inputFields) => {
    const found = [...this.#programs].find(([{ id, program }]) => id === task.componentId && program === name);
    if (!found) throw new Error(`${task.componentId} does not declare the program ${name}`);
    const config = configOf(this.#spec, found[0]);
    // Its rows are not the task's tuples, so only its time is counted.
    const meter = delegate(task.meter, { finished: () => {} });
    const settings = settingsOf(config);
    const context: ChildContext = { ...task, config: plainConfig(config), settings, meter, inputFields };
    return { bolt: found[1].create(context) as HostedBolt, settings: context.settings };
  };

  /** Installs libraries, runs each distinct build, and starts watching. Rejects with a `TaskError`, unless aborted. */
  async prepare(signal: AbortSignal): Promise<void> {
    if (!this.#options.isBuilt) sayWhichAdapters(this.#spec, this.#options);
    const built = new Set<string>();
    for (const component of this.#components) {
      if (signal.aborted) return;
      await this.#provideFor(component, built, signal).catch((cause) => {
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

  async #provideFor(component: ShellComponent, built: Set<string>, signal: AbortSignal): Promise<void> {
    const options = { ...this.#jobOptions(component), signal };
    const settings = settingsOf(configOf(this.#spec, component));
    Object.assign(options.launch.env, await provideLibraries(options, settings, this.#options.resources));
    const launch = this.#buildLaunch(component);
    const key = JSON.stringify([launch?.command, launch?.cwd, component.shell.env]);
    if (!launch || built.has(key) || this.#options.isBuilt) return;
    built.add(key);
    await runBuild({ ...options, launch });
  }

  #multilangCode(component: ShellComponent): HostedCode {
    const { role, shell } = component;
    const introduce = this.#introducer(this.#spec, component);
    const launch = this.#launch(component);
    const conversation = (context: HostContext): ConversationOptions => {
      const { settings, clock, log, metrics, abort } = context;
      const { pids } = context.meter;
      return {
        launch,
        introduction: introduce(context),
        nursery: this.#nursery,
        settings,
        clock,
        log,
        metrics,
        pids,
        abort,
      };
    };
    const written = (this.#written.components.flatMap(withPrograms) as ShellComponent[]).find(
      ({ id, program }) => id === component.id && program === component.program,
    ) as ShellComponent;
    const header = (context: HostContext) => ({
      role,
      command: shell.command,
      cwd: launch.cwd,
      env: written.shell.env,
      ...this.#introducer(this.#written, written)(context),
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
    return boltCode((task) => {
      const state = task.settings["shamal.state.keyed"] ? new TaskState(task) : undefined;
      const plain = (context: HostContext) => new ShellBolt(context, conversation(context), suspects, state);
      const child = (context: HostContext) => recorder?.bolt(context, header(context), plain) ?? plain(context);
      return reloader?.enlist(new SwappableBolt(task, child), task) ?? child(task);
    });
  }

  #introducer(spec: TopologySpec, component: ShellComponent) {
    const introduce = introducer(spec, component, this.#runId);
    return ({ taskId, inputFields = [] }: ChildContext) =>
      component.program === undefined ? introduce(taskId) : asProgram(introduce(taskId), inputFields);
  }

  /** One for each component, so that the libraries that `prepare` adds to it reach every task. */
  #launch(component: ShellComponent): Launch {
    const known = this.#launches.get(component);
    if (known) return known;
    const settings = settingsOf(configOf(this.#spec, component));
    const plain = launchOf(component.shell, this.#options.resources, settings);
    const launch = settings["shamal.debug"] ? withDebugger(plain) : plain;
    this.#launches.set(component, launch);
    return launch;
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
