import { readFileSync } from "node:fs";
import { join } from "node:path";
import { refuse } from "../../topology/problem.ts";
import type { ConfigSpec, TopologySpec } from "../../topology/spec.ts";
import { decodeConfig, membersOf, specOf } from "../../topology/spec-text.ts";
import { toPlain } from "../../values/admit.ts";
import { encodeJson } from "../../values/json-encode.ts";
import type { Exact } from "../../values/value.ts";
import type { BUILTINS } from "../builtins.ts";

/** What `shamal package` adds to a jar lies here, within `resources/`: Storm unpacks nothing else. */
export const OWN_FOLDER = "_shamal";
export const MANIFEST = `${OWN_FOLDER}/package.shamal.json`;
export const CODE_BUNDLE = `${OWN_FOLDER}/code.mjs`;
const VERSION = 1;

/** A packaged topology. This is a stored format. */
export interface Manifest {
  readonly spec: TopologySpec;
  /** The config that was given at packaging, which a function of config is given again. */
  readonly given: ConfigSpec;
  /** The components that Shamal itself supplies, as pairs of id and name. */
  readonly builtins: readonly (readonly [string, keyof typeof BUILTINS])[];
  readonly hasCode: boolean;
}

export function encodeManifest(manifest: Manifest): string {
  return `${encodeJson({ version: VERSION, ...manifest } as unknown as Exact)}\n`;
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
  if (stored.version !== VERSION) {
    refuse(`this jar has format ${stored.version}, and this Shamal reads ${VERSION}. Upgrade Shamal.`, location);
  }
  return attempt(() => ({
    spec: specOf(membersOf(stored.spec)),
    given: membersOf(stored.given),
    builtins: [...(toPlain(stored.builtins ?? null) as Manifest["builtins"])],
    hasCode: stored.hasCode === true,
  }));
}
