import { resolve } from "node:path";
import process from "node:process";
import { describeError } from "../engine/errors.ts";
import { serve } from "../multilang/serve/serve.ts";
import { fileFault } from "../storm/text-file.ts";
import type { NativeCode } from "../topology/component.ts";
import type { ComponentDefinition } from "../topology/definition.ts";
import { describe, isPlainObject } from "../topology/describe.ts";
import { InvalidTopologyError } from "../topology/problem.ts";
import { suggest } from "../topology/suggest.ts";
import { systemClock } from "../worker/system-clock.ts";
import { importUserModule } from "../worker/user-modules.ts";
import { EXIT } from "./exit-status.ts";
import type { Output } from "./output.ts";
import { uncaughtErrors } from "./signals.ts";

/** `shamal serve`. Returns the exit status. */
export async function serveCommand(file: string, flags: { readonly export: string }, output: Output): Promise<number> {
  const write = process.stdout.write.bind(process.stdout);
  // From here on stdout is the protocol's, even while the module loads.
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const failure = uncaughtErrors();
  const uncaught = new Promise<never>((_, reject) => failure.addEventListener("abort", () => reject(failure.reason)));
  try {
    const definition = await Promise.race([definitionIn(file, flags.export), uncaught]);
    const options = { input: process.stdin, write: (text: string) => void write(text), clock: systemClock };
    await Promise.race([serve(definition, definition.code as NativeCode, options), uncaught]);
    return EXIT.clean;
  } catch (error) {
    if (error instanceof InvalidTopologyError) for (const problem of error.problems) output.problem("error", problem);
    else output.error(describeError(error));
    return EXIT.unclean;
  } finally {
    process.stdout.write = write;
  }
}

async function definitionIn(file: string, name: string): Promise<ComponentDefinition> {
  const refuse = (message: string) => new InvalidTopologyError([{ message, location: { file } }]);
  const fault = fileFault(file);
  if (fault) throw refuse(`this file ${fault}`);
  const exports = await importUserModule(resolve(file));
  if (!Object.hasOwn(exports, name)) {
    throw refuse(`there is no export "${name}". Name one with --export. ${suggest(name, Object.keys(exports))}`);
  }
  const exported = exports[name];
  if (isPlainObject(exported) && exported.code) return exported as unknown as ComponentDefinition;
  throw refuse(
    `export "${name}" is ${describe(exported)}. Make it with spout(), iterableSpout(), bolt() or basicBolt().`,
  );
}
