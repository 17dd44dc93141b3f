import process from "node:process";
import { describeError } from "../engine/errors.ts";
import { type Choose, serve } from "../multilang/serve/serve.ts";
import { InvalidTopologyError } from "../topology/problem.ts";
import { systemClock } from "../worker/system-clock.ts";
import { EXIT } from "./exit-status.ts";
import type { Output } from "./output.ts";
import { uncaughtErrors } from "./signals.ts";

/** Makes this process a multilang child. `load` runs before the handshake is read. Returns the exit status. */
export async function serveOnStdio(load: () => Promise<Choose>, output: Output): Promise<number> {
  const write = process.stdout.write.bind(process.stdout);
  // From here on stdout is the protocol's, even while the user's code loads.
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const failure = uncaughtErrors();
  const uncaught = new Promise<never>((_, reject) => failure.addEventListener("abort", () => reject(failure.reason)));
  try {
    const choose = await Promise.race([load(), uncaught]);
    const options = { input: process.stdin, write: (text: string) => void write(text), clock: systemClock };
    await Promise.race([serve(choose, options), uncaught]);
    return EXIT.clean;
  } catch (error) {
    if (error instanceof InvalidTopologyError) for (const problem of error.problems) output.problem("error", problem);
    else output.error(describeError(error));
    return EXIT.unclean;
  } finally {
    process.stdout.write = write;
  }
}
