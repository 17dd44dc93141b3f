import { TaskError } from "../engine/errors.ts";
import { installationsFor } from "../multilang/libraries.ts";
import { ShellHost, type ShellHostOptions } from "../multilang/shell-host.ts";
import { maskError, maskedLog } from "../secrets/mask.ts";
import { Resolver } from "../secrets/resolve.ts";
import { withPrograms } from "../topology/programs.ts";
import { settingsOf } from "../topology/settings.ts";
import type { ComponentSpec, TopologySpec } from "../topology/spec.ts";
import { systemClock } from "./system-clock.ts";

/** Installs libraries and runs builds, once for all the workers of a machine. Rejects with a `TaskError`, unless aborted. */
export async function prepareShells(
  spec: TopologySpec,
  options: Pick<ShellHostOptions, "resources" | "log">,
  signal: AbortSignal,
): Promise<void> {
  const [secrets, settings] = [new Resolver(), settingsOf(spec.config)];
  const needsWork = ({ shell }: ComponentSpec) =>
    shell !== undefined && (!!shell.build || installationsFor(shell.command, settings).length > 0);
  const resolved = secrets.spec(spec, (component) => withPrograms(component).some(needsWork));
  const host = new ShellHost(resolved, systemClock, { ...options, log: maskedLog(options.log) });
  try {
    await host.prepare(signal);
  } catch (error) {
    // A component may run on other machines only, so its missing secret counts here only as the likely cause.
    throw maskError(secrets.error ? new TaskError(`${secrets.error.message}\n${(error as Error).message}`) : error);
  } finally {
    await host.close();
  }
}
