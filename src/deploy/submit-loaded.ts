import { join } from "node:path";
import { inScratchFolder } from "../multilang/scratch-folder.ts";
import { type Nimbus, type NimbusOptions, withNimbus } from "../storm/nimbus/client.ts";
import { withoutConnectionKeys } from "../storm/nimbus/connection-keys.ts";
import { NimbusError } from "../storm/nimbus/errors.ts";
import { GIVEN_KEY } from "../storm/package/open-package.ts";
import { obstaclesToStorm } from "../storm/package/portability.ts";
import { toJsonConf, toThrift } from "../storm/package/to-thrift.ts";
import { readStormConf } from "../storm/storm-conf.ts";
import { formatAddress } from "../thrift/address.ts";
import { formatProblem, InvalidTopologyError, type Problem, refuse } from "../topology/problem.ts";
import type { ConfigSpec, TopologySpec } from "../topology/spec.ts";
import { encodeSpec } from "../topology/spec-text.ts";
import { encodeJson } from "../values/json-encode.ts";
import type { Loaded } from "../worker/load.ts";
import { awaitPreparation, type WaitOptions } from "./await-preparation.ts";
import { connectionOf } from "./connection.ts";
import { type PackageOptions, packageTopology } from "./package.ts";
import type { Submitted } from "./submit.ts";

export interface SubmissionOptions extends PackageOptions, WaitOptions, Pick<NimbusOptions, "nimbus"> {
  readonly name?: string | undefined;
  readonly inactive?: boolean | undefined;
  readonly replace?: boolean | undefined;
  /** The path of a `storm.yaml`, which says only how to reach Nimbus. */
  readonly stormConf?: string | undefined;
  readonly onProgress?: ((sentBytes: number, totalBytes: number) => void) | undefined;
}

interface Parcel {
  readonly jar: string;
  readonly spec: TopologySpec;
  /** The `-c` that the jar does not hold. */
  readonly given?: ConfigSpec;
  readonly obstaclesToStorm: readonly Problem[];
}

/** Packages the topology, unless `file` is a jar of ours, and starts it on a cluster. */
export async function submitLoaded(file: string, loaded: Loaded, options: SubmissionOptions): Promise<Submitted> {
  const { blueprint } = loaded;
  const { name = blueprint.spec.name } = options;
  const config = withoutConnectionKeys(options.config);
  const spec = { ...blueprint.spec, name };
  const obstacles = { obstaclesToStorm: obstaclesToStorm({ ...blueprint, spec }) };
  if (loaded.code === "packaged") {
    if (options.vendor || options.resources)
      refuse("this jar is packaged already, with its files and libraries.", { file });
    return send({ jar: file, spec, given: config, ...obstacles }, options);
  }
  return inScratchFolder("submit", async (scratch) => {
    const jar = join(scratch, "topology.jar");
    const packaged = await packageTopology(loaded, jar, { ...options, config });
    const missed = packaged.leftOut.filter((name) => !name.endsWith("/") && !/\.(jar|pyc|shamalignore)$/.test(name));
    if (missed.length > 0) options.onWarning?.(`these files are left out of the jar: ${missed.join(", ")}`);
    return send({ jar, spec: { ...packaged.spec, name }, ...obstacles }, options);
  });
}

async function send(parcel: Parcel, options: SubmissionOptions): Promise<Submitted> {
  const base = await readStormConf(options.stormConf);
  for (const warning of base.warnings) options.onWarning?.(formatProblem(warning));
  const connection = connectionOf(base, options.config);
  return withNimbus({ ...options, ...connection }, async (nimbus) => {
    await (nimbus.isShamal ? sendToShamal : sendToStorm)(nimbus, parcel, options);
    return { name: parcel.spec.name, nimbus: formatAddress(nimbus.address) };
  });
}

async function sendToStorm(nimbus: Nimbus, parcel: Parcel, options: SubmissionOptions): Promise<void> {
  const { jar, spec, given, obstaclesToStorm } = parcel;
  const { name } = spec;
  if (obstaclesToStorm.length > 0) throw new InvalidTopologyError(obstaclesToStorm);
  if (options.replace) {
    throw new NimbusError(
      `${formatAddress(nimbus.address)} is Apache Storm, which cannot replace a topology. Kill it, and submit again.`,
    );
  }
  await checkNameIsFree(nimbus, name, "Kill that topology first, or use another name.");
  const location = await nimbus.upload(jar, options.onProgress);
  const jsonConf = toJsonConf({ ...spec.config, ...(given && { [GIVEN_KEY]: encodeJson(given) }) });
  await nimbus.submit({ name, location, jsonConf, topology: toThrift(spec), inactive: options.inactive });
}

async function sendToShamal(
  nimbus: Nimbus,
  { jar, spec, given = {} }: Parcel,
  options: SubmissionOptions,
): Promise<void> {
  const { name } = spec;
  const { inactive = false, replace = false } = options;
  // Nimbus says for itself what is wrong with a malformed name.
  if (!replace && (await nimbus.list()).some((topology) => topology.name === name)) {
    await checkNameIsFree(nimbus, name, "Add --replace, or use another name.");
  }
  const location = await nimbus.upload(jar, options.onProgress);
  const ticket = await nimbus.submitSpec({
    name,
    location,
    spec: encodeSpec(spec),
    given: encodeJson(given),
    inactive,
    replace,
  });
  await awaitPreparation(nimbus, name, ticket, options);
}

async function checkNameIsFree(nimbus: Nimbus, name: string, fix: string): Promise<void> {
  if (await nimbus.isTopologyNameAllowed(name)) return;
  throw new NimbusError(`the name "${name}" is taken at ${formatAddress(nimbus.address)}. ${fix}`);
}
