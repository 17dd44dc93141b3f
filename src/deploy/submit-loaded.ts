import { join } from "node:path";
import { inScratchFolder } from "../multilang/scratch-folder.ts";
import { type NimbusOptions, withNimbus } from "../storm/nimbus/client.ts";
import { NimbusError } from "../storm/nimbus/errors.ts";
import { formatAddress } from "../storm/nimbus/settings.ts";
import { GIVEN_KEY } from "../storm/package/open-package.ts";
import { obstaclesToStorm } from "../storm/package/portability.ts";
import { toJsonConf, toThrift } from "../storm/package/to-thrift.ts";
import { readStormConf, withCurrentNames } from "../storm/storm-conf.ts";
import { InvalidTopologyError, refuse } from "../topology/problem.ts";
import type { TopologySpec } from "../topology/spec.ts";
import { encodeJson } from "../values/json-encode.ts";
import type { Loaded } from "../worker/load.ts";
import { type PackageOptions, packageTopology } from "./package.ts";
import type { Submitted } from "./submit.ts";

export interface SubmissionOptions extends PackageOptions, Omit<NimbusOptions, "config"> {
  readonly name?: string | undefined;
  readonly inactive?: boolean | undefined;
  /** The path of a `storm.yaml`, which says only where Nimbus is. */
  readonly stormConf?: string | undefined;
  readonly onProgress?: ((sentBytes: number, totalBytes: number) => void) | undefined;
}

/** Packages the topology, unless `file` is a jar of ours, and starts it on a cluster. */
export async function submitLoaded(file: string, loaded: Loaded, options: SubmissionOptions): Promise<Submitted> {
  const { blueprint } = loaded;
  const { name = blueprint.spec.name } = options;
  const obstacles = obstaclesToStorm({ ...blueprint, spec: { ...blueprint.spec, name } });
  if (obstacles.length > 0) throw new InvalidTopologyError(obstacles);
  if (loaded.code === "packaged") {
    if (options.vendor || options.resources)
      refuse("this jar is packaged already, with its files and libraries.", { file });
    const config = { ...blueprint.spec.config, [GIVEN_KEY]: encodeJson(options.config ?? {}) };
    return send(file, { ...blueprint.spec, name, config }, options);
  }
  return inScratchFolder("submit", async (scratch) => {
    const jar = join(scratch, "topology.jar");
    const { spec } = await packageTopology(loaded, jar, options);
    return send(jar, { ...spec, name }, options);
  });
}

async function send(jar: string, spec: TopologySpec, options: SubmissionOptions): Promise<Submitted> {
  const { name } = spec;
  const config = { ...(await readStormConf(options.stormConf)).config, ...withCurrentNames(options.config ?? {}) };
  return withNimbus({ ...options, config }, async (nimbus) => {
    const address = formatAddress(nimbus.address);
    if (!(await nimbus.isTopologyNameAllowed(name))) {
      throw new NimbusError(
        `the name "${name}" is taken at ${address}. Kill that topology first, or use another name.`,
      );
    }
    const location = await nimbus.upload(jar, options.onProgress);
    const { inactive } = options;
    await nimbus.submit({ name, location, jsonConf: toJsonConf(spec.config), topology: toThrift(spec), inactive });
    return { name, nimbus: address };
  });
}
