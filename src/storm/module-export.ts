import { dirname, resolve } from "node:path";
import { describe } from "../topology/describe.ts";
import { InvalidTopologyError } from "../topology/problem.ts";
import { suggest } from "../topology/suggest.ts";
import { pathFrom } from "./flux-files.ts";
import type { Refs } from "./java-object.ts";
import { fileFault } from "./text-file.ts";
import type { Filler } from "./yaml/placeholders.ts";
import type { Placed, Reader, YamlRecord } from "./yaml/reader.ts";

/** Takes an absolute path, and rejects with an `InvalidTopologyError`. */
export type ImportModule = (file: string) => Promise<Readonly<Record<string, unknown>>>;

/** What reading a spout, a bolt or a stream needs. */
export interface FluxScope {
  readonly reader: Reader;
  readonly refs: Refs;
  readonly filler: Filler;
  readonly importModule: ImportModule;
}

/** The export that `module:` and `export:` name. The path is relative to the YAML file that holds it. */
export async function readExport(
  keys: YamlRecord<"module" | "export">,
  owner: string,
  { reader, importModule }: FluxScope,
): Promise<(Placed<unknown> & { readonly what: string }) | undefined> {
  const path = reader.text(keys.module, `"module" of ${owner}`);
  if (!path) return undefined;
  const name = reader.text(keys.export, `"export" of ${owner}`) ?? { ...path, value: "default" };
  const file = pathFrom(dirname(path.location.file), path.value);
  const module = `the module ${describe(path.value)} of ${owner}`;
  const fault = fileFault(file);
  if (fault) return reader.report(path, `${module} ${fault}`);
  try {
    const exports = await importModule(resolve(file));
    const what = `export ${describe(name.value)} of ${module}`;
    if (Object.hasOwn(exports, name.value)) return { value: exports[name.value], location: name.location, what };
    const hint = suggest(name.value, Object.keys(exports));
    return reader.report(name, `${module} has no export ${describe(name.value)}. Name one with "export:". ${hint}`);
  } catch (error) {
    if (!(error instanceof InvalidTopologyError)) throw error;
    reader.problems.push(...error.problems);
    return undefined;
  }
}
