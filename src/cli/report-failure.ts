import { ExplainedError } from "../engine/errors.ts";
import { InvalidTopologyError } from "../topology/problem.ts";
import { EXIT } from "./exit-status.ts";
import type { Output } from "./output.ts";

/** Prints an error that is worded for the user, and throws any other on. Returns the exit status of failure. */
export function reportFailure(error: unknown, output: Output): number {
  if (error instanceof InvalidTopologyError) for (const problem of error.problems) output.problem("error", problem);
  else if (error instanceof ExplainedError) output.error(error.message);
  else throw error;
  return EXIT.unclean;
}
