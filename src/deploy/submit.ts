import type { LogSink } from "../engine/log.ts";
import { createLogSink } from "../observe/log-sink.ts";
import { withoutConnectionKeys } from "../storm/nimbus/connection-keys.ts";
import type { Config } from "../topology/component.ts";
import { describe } from "../topology/describe.ts";
import { formatProblem, refuse } from "../topology/problem.ts";
import { loadTopology } from "../worker/load.ts";

/** Where and how `submit` starts a topology. */
export interface SubmitOptions {
  /** `HOST` or `HOST:PORT`. Default: `nimbus.seeds` of `config` or of `~/.storm/storm.yaml`, else localhost. */
  readonly nimbus?: string | undefined;
  /** Overrides the topology's own config, and is what a function of config is given. */
  readonly config?: Config | undefined;
  /** Its name on the cluster. Default: its own. */
  readonly name?: string | undefined;
  /** Whether its spouts wait to be activated. */
  readonly inactive?: boolean | undefined;
  /** On a Shamal cluster: whether it takes the place of a running topology of its name, once that has drained. */
  readonly replace?: boolean | undefined;
  /** The folder to pack. Default: `resources/` beside the file, else the file's folder. */
  readonly resources?: string | undefined;
  /** Whether its Python and Ruby libraries travel in the jar. */
  readonly vendor?: boolean | undefined;
  /** Aborting it ends the upload. */
  readonly signal?: AbortSignal | undefined;
  /** Takes the warnings. Default: stderr. */
  readonly log?: LogSink | undefined;
  readonly onProgress?: ((sentBytes: number, totalBytes: number) => void) | undefined;
}

/** A topology that Nimbus has accepted. */
export interface Submitted {
  readonly name: string;
  /** The Nimbus that took it, as `host:port`. */
  readonly nimbus: string;
}

/**
 * Starts a topology's file or jar on a cluster, and resolves once Nimbus has accepted it. Shamal's supervisors have then prepared it too.
 * Rejects with an `InvalidTopologyError` before anything is uploaded, or with a `NimbusError`.
 */
export async function submit(file: string, options: SubmitOptions = {}): Promise<Submitted> {
  if (typeof file !== "string") {
    refuse(`submit() was given ${describe(file)}. Its code must travel, so give the path of its file.`, undefined);
  }
  const { config, log = createLogSink() } = options;
  const onWarning = (message: string) => log({ level: "warn", message });
  const { submitLoaded } = await import("./submit-loaded.ts");
  const loaded = await loadTopology(file, { config: withoutConnectionKeys(config) });
  for (const warning of loaded.warnings) onWarning(formatProblem(warning));
  return submitLoaded(file, loaded, { ...options, onWarning }).finally(loaded.release);
}
