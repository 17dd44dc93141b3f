import { Engine } from "../engine/engine.ts";
import type { HostedCode } from "../engine/hosting.ts";
import type { LogSink } from "../engine/log.ts";
import { Random } from "../engine/random.ts";
import { ShellHost } from "../multilang/shell-host.ts";
import type { Blueprint } from "../topology/blueprint.ts";
import { systemClock } from "./system-clock.ts";

export interface Worker {
  readonly engine: Engine;
  /** Releases what the children shared. Call it once the engine's run has ended. */
  close(): Promise<void>;
}

/** Gives the engine this process's clock and randomness, and a child process behind each shell task. */
export function createWorker({ spec, natives, groupings }: Blueprint, resources: string, log: LogSink): Worker {
  const shells = new ShellHost(spec);
  const code = new Map<string, HostedCode>(natives);
  for (const component of spec.components) if (component.shell) code.set(component.id, shells.codeFor(component));
  const random = new Random(crypto.getRandomValues(new Int32Array(3)));
  const engine = new Engine({ spec, code, groupings, resources, clock: systemClock, random, log });
  return { engine, close: () => shells.close() };
}
