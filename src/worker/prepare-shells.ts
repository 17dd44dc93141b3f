import { ShellHost, type ShellHostOptions } from "../multilang/shell-host.ts";
import type { TopologySpec } from "../topology/spec.ts";
import { systemClock } from "./system-clock.ts";

/** Installs libraries and runs builds, once for all the workers of a machine. Rejects with a `TaskError`, unless aborted. */
export async function prepareShells(
  spec: TopologySpec,
  options: Pick<ShellHostOptions, "resources" | "log">,
  signal: AbortSignal,
): Promise<void> {
  const host = new ShellHost(spec, systemClock, options);
  await host.prepare(signal).finally(() => host.close());
}
