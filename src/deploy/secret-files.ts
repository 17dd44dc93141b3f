import { existsSync, realpathSync } from "node:fs";
import { IGNORE_FILE, type ResourceFile } from "../storm/package/resource-files.ts";
import type { Blueprint } from "../topology/blueprint.ts";
import { refuse } from "../topology/problem.ts";
import { parseReference, textsIn } from "../topology/secret-reference.ts";

/** Throws an `InvalidTopologyError` if a secret's file is among those that are about to be packed. */
export function refuseSecretFiles({ spec, locate }: Blueprint, files: readonly ResourceFile[]): void {
  for (const { text, name, path } of textsIn(spec, parseReference)) {
    const source = parseReference(text);
    if (!source || !("file" in source) || !existsSync(source.file)) continue;
    const real = realpathSync(source.file);
    const packed = files.find((file) => realpathSync(file.path) === real);
    if (!packed) continue;
    const fix = `Move it out of the resources folder, or name it in ${IGNORE_FILE}.`;
    refuse(`${name} is ${text}, and that file would go into the jar as ${packed.name}. ${fix}`, locate(path));
  }
}
