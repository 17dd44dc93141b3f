import { childError } from "./child-error.ts";
import { Job, type JobOptions, SUCCESS } from "./job.ts";

/** Runs a component's `build` command, with its output in the log. Rejects with an explanation if it fails. */
export async function runBuild(options: JobOptions): Promise<void> {
  const end = await new Job(options, "").ended;
  if (end.cause !== SUCCESS) throw childError(end, [], "its build");
}
