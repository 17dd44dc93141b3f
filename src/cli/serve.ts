import { resolve } from "node:path";
import type { Servable } from "../multilang/serve/served.ts";
import { fileFault } from "../storm/text-file.ts";
import { describe, isPlainObject } from "../topology/describe.ts";
import { refuse } from "../topology/problem.ts";
import { suggest } from "../topology/suggest.ts";
import { importUserModule } from "../worker/user-modules.ts";
import type { Output } from "./output.ts";
import { serveOnStdio } from "./serve-stdio.ts";

/** `shamal serve`. Returns the exit status. */
export function serveCommand(file: string, flags: { readonly export: string }, output: Output): Promise<number> {
  return serveOnStdio(async () => {
    const definition = await definitionIn(file, flags.export);
    return () => definition;
  }, output);
}

async function definitionIn(file: string, name: string): Promise<Servable> {
  const fault = fileFault(file);
  if (fault) refuse(`this file ${fault}`, { file });
  const exports = await importUserModule(resolve(file));
  if (!Object.hasOwn(exports, name)) {
    refuse(`there is no export "${name}". Name one with --export. ${suggest(name, Object.keys(exports))}`, { file });
  }
  const exported = exports[name];
  if (isPlainObject(exported) && exported.code) return exported as unknown as Servable;
  const fix = "Make it with spout(), iterableSpout(), bolt() or basicBolt().";
  return refuse(`export "${name}" is ${describe(exported)}. ${fix}`, { file });
}
