import { NimbusError } from "../storm/nimbus/errors.ts";
import { type NimbusFlags, nimbusSession } from "./nimbus-session.ts";
import type { Output } from "./output.ts";
import { printResult } from "./print-result.ts";

/** `shamal get-errors`. Returns the exit status, which as in Storm is 0 for a name that is not running. */
export function getErrorsCommand(name: string, flags: NimbusFlags, output: Output): Promise<number> {
  return nimbusSession(flags, output, async (nimbus) => {
    try {
      const { errors } = await nimbus.describe(name);
      const latest = [...errors].flatMap(([component, [first]]) => (first ? [[component, first.error]] : []));
      return printResult(JSON.stringify({ "Topology Name": name, "Comp-Errors": Object.fromEntries(latest) }));
    } catch (error) {
      if (!(error instanceof NimbusError && error.exception === "NotAliveException")) throw error;
      return printResult(JSON.stringify({ Failure: `No topologies running with name ${name}` }));
    }
  });
}
