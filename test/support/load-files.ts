import { join } from "node:path";
import { formatProblem, InvalidTopologyError, type Problem } from "../../src/topology/problem.ts";
import { type LoadOptions, loadTopology } from "../../src/worker/load.ts";
import { type Files, scratchFolder } from "./scratch-folder.ts";

/** Loads the first of these files; a string is `t.yaml`. Problems are formatted, with paths relative to the folder. */
export async function loadFiles(source: string | Files, options: LoadOptions = {}) {
  const files = typeof source === "string" ? { "t.yaml": source } : source;
  const folder = scratchFolder(files);
  const lines = (problems: readonly Problem[]) =>
    problems.map((each) => formatProblem(each).replaceAll(`${folder}/`, ""));
  const filter = options.filter && join(folder, options.filter);
  try {
    const loaded = await loadTopology(join(folder, Object.keys(files)[0] ?? ""), { ...options, filter });
    return { ...loaded, folder, spec: loaded.blueprint.spec, problems: [], warnings: lines(loaded.warnings) };
  } catch (error) {
    if (!(error instanceof InvalidTopologyError)) throw error;
    return { folder, problems: lines(error.problems), warnings: lines(error.warnings) };
  }
}
