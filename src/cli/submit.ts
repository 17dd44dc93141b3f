import { submitLoaded } from "../deploy/submit-loaded.ts";
import { withoutConnectionKeys } from "../storm/nimbus/connection-keys.ts";
import { NimbusError } from "../storm/nimbus/errors.ts";
import { EXIT } from "./exit-status.ts";
import { loadAndReport, reportProblems } from "./load.ts";
import type { NimbusFlags } from "./nimbus-session.ts";
import type { Output } from "./output.ts";
import type { PackageFlags } from "./package.ts";
import { printResult } from "./print-result.ts";
import { uncaughtErrors } from "./signals.ts";
import { uploadProgress } from "./upload-progress.ts";

export interface SubmitFlags extends Omit<PackageFlags, "output">, NimbusFlags {
  readonly name?: string;
  readonly inactive?: boolean;
  readonly replace?: boolean;
}

/** `shamal submit`. Returns the exit status. */
export async function submitCommand(file: string, flags: SubmitFlags, output: Output): Promise<number> {
  output.openLog("info");
  const loaded = await loadAndReport(
    file,
    { ...flags, conf: withoutConnectionKeys(flags.conf), travels: true },
    uncaughtErrors(),
    output,
  );
  if (!loaded) return EXIT.unclean;
  try {
    const { name, nimbus } = await submitLoaded(file, loaded, {
      ...flags,
      config: flags.conf,
      stormConf: flags.config,
      onWarning: (message) => output.problem("warn", { message }),
      onWaiting: (what) => output.showProgress([`waiting for ${what}`]),
      onProgress: uploadProgress(output),
    }).finally(() => output.showProgress([]));
    return printResult(`Submitted topology: ${name}, to ${nimbus}`);
  } catch (error) {
    if (error instanceof NimbusError) output.error(error.message);
    else reportProblems(error, output);
    return EXIT.unclean;
  }
}
