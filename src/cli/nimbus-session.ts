import { connectionOf } from "../deploy/connection.ts";
import { type Nimbus, withNimbus } from "../storm/nimbus/client.ts";
import type { ConfigSpec } from "../topology/spec.ts";
import type { Output } from "./output.ts";
import { reportFailure } from "./report-failure.ts";
import { readStormYaml } from "./storm-yaml.ts";

/** The flags that every command that talks to Nimbus has. */
export interface NimbusFlags {
  readonly nimbus?: string;
  readonly conf?: ConfigSpec;
  /** The path of a `storm.yaml`. */
  readonly config?: string;
}

/** Does a command's work with the Nimbus that its flags name, and reports what goes wrong. Returns the exit status. */
export async function nimbusSession(
  flags: NimbusFlags,
  output: Output,
  work: (nimbus: Nimbus) => Promise<number>,
): Promise<number> {
  try {
    const base = await readStormYaml(flags.config, output);
    const onWarning = (message: string) => output.problem("warn", { message });
    return await withNimbus({ nimbus: flags.nimbus, ...connectionOf(base, flags.conf), onWarning }, work);
  } catch (error) {
    return reportFailure(error, output);
  }
}
