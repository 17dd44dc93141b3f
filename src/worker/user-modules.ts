import { join } from "node:path";
import { createJiti } from "jiti";
import { cacheFolder } from "../multilang/cache-folder.ts";
import { ENTRY_POINTS } from "../storm/entry-points.ts";
import { InvalidTopologyError, type Problem } from "../topology/problem.ts";
import { problemOfThrown } from "../topology/thrown.ts";
import { shamal } from "./public-api.ts";

const virtualModules = { shamal };
// jiti awaits what it finds here, so a getter can load an entry point when it is first imported.
for (const [name, get] of Object.entries(ENTRY_POINTS)) Object.defineProperty(virtualModules, name, { get });

const jiti = createJiti(import.meta.url, {
  virtualModules,
  fsCache: join(cacheFolder(), "modules"),
});

/** Imports a TypeScript or JavaScript file by its absolute path. A failure is an `InvalidTopologyError`. */
export async function importUserModule(file: string): Promise<Readonly<Record<string, unknown>>> {
  try {
    // Copied, because jiti's wrapper answers `default` with the whole module where there is no such export.
    const module = await jiti.import<Record<string, unknown>>(file);
    return Object.fromEntries(Object.keys(module).map((name) => [name, module[name]]));
  } catch (error) {
    throw new InvalidTopologyError([problemOfImport(error, file)]);
  }
}

// jiti gives the place of these two failures in the message only.
const SYNTAX_ERROR = /^\w*Error: (?:\/.*?: )?(.*?)\s*\n\s*(\/.*):(\d+):(\d+)$/s;
const MISSING_MODULE = /^Cannot find module '(.*)'\nRequire stack:\n- (.*)/;

function problemOfImport(error: unknown, file: string): Problem {
  const text = error instanceof Error ? error.message : "";
  const [, reason, source, line, column] = SYNTAX_ERROR.exec(text) ?? [];
  if (source) {
    const location = { file: source, line: Number(line), column: Number(column) + 1 };
    return { message: `syntax error: ${reason}`, location };
  }
  const { message, location } = problemOfThrown(error);
  const [, missing, importer] = MISSING_MODULE.exec(text) ?? [];
  if (!importer) return { message, location: location ?? { file } };
  const fix = /^[./]/.test(missing ?? "") ? "Check the path." : "Install it in this file's folder, or in one above.";
  return { message: `cannot find the module "${missing}". ${fix}`, location: location ?? { file: importer } };
}
