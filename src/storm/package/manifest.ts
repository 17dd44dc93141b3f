import { readFileSync } from "node:fs";
import { join } from "node:path";
import { refuse } from "../../topology/problem.ts";
import type { ConfigSpec, TopologySpec } from "../../topology/spec.ts";
import { decodeConfig, membersOf, specOf } from "../../topology/spec-text.ts";
import { toPlain } from "../../values/admit.ts";
import { encodeJson } from "../../values/json-encode.ts";
import type { Exact } from "../../values/value.ts";

/** What `shamal package` adds to a jar lies here, within `resources/`: Storm unpacks nothing else. */
export const OWN_FOLDER = "_shamal";
export const MANIFEST = `${OWN_FOLDER}/package.shamal.json`;
export const CODE_BUNDLE = `${OWN_FOLDER}/code.mjs`;
/** Version 2 added the options of built-ins, `entryPoints`, `filled` and `trident`. */
const VERSION = 2;

/** A packaged topology. This is a stored format. */
export interface Manifest {
  readonly spec: TopologySpec;
  /** The config that was given at packaging, which a function of config is given again. */
  readonly given: ConfigSpec;
  /** The components that Shamal itself supplies, with the options of those from the catalog. */
  readonly builtins: readonly (readonly [id: string, name: string, options?: Exact])[];
  readonly hasCode: boolean;
  /** What the code imports of Shamal, beside `shamal` itself. */
  readonly entryPoints: readonly string[];
  /** The config that was filled into options. */
  readonly filled: ConfigSpec;
  /** The Trident streams of a YAML file. */
  readonly trident?: Exact | undefined;
}

/** Whether it needs more of Shamal than the engine and Storm's examples. */
export function needsLibraries({ builtins, entryPoints }: Pick<Manifest, "builtins" | "entryPoints">): boolean {
  return entryPoints.length > 0 || builtins.some(([, , options]) => options !== undefined);
}

/** In the lowest version that will do, so that a cluster that is not yet upgraded runs all that it can. */
export function encodeManifest(manifest: Manifest): string {
  const { trident, ...rest } = manifest;
  const version = trident !== undefined || needsLibraries(manifest) ? VERSION : 1;
  return `${encodeJson({ version, ...rest, ...(trident !== undefined && { trident }) } as unknown as Exact)}\n`;
}

/** Throws an `InvalidTopologyError`. */
export function readManifest(resources: string): Manifest {
  const location = { file: join(resources, MANIFEST) };
  const damaged = () => refuse("this file is damaged. Make the jar again with shamal package.", location);
  const attempt = <T>(read: () => T): T => {
    try {
      return read();
    } catch {
      return damaged();
    }
  };
  const stored = attempt(() => decodeConfig(readFileSync(location.file, "utf8")));
  if (typeof stored.version !== "number") damaged();
  if (stored.version !== 1 && stored.version !== VERSION) {
    refuse(`this jar has format ${stored.version}, and this Shamal reads up to ${VERSION}. Upgrade Shamal.`, location);
  }
  return attempt(() => ({
    spec: specOf(membersOf(stored.spec)),
    given: membersOf(stored.given),
    builtins: [...(toPlain(stored.builtins ?? null) as Manifest["builtins"])],
    hasCode: stored.hasCode === true,
    entryPoints: [...(toPlain(stored.entryPoints ?? []) as string[])],
    filled: membersOf(stored.filled ?? {}),
    trident: stored.trident,
  }));
}
