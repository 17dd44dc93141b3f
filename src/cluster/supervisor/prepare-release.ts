import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { describeError, ExplainedError } from "../../engine/errors.ts";
import type { LogSink } from "../../engine/log.ts";
import { RESOURCES, unpackJar } from "../../storm/jar/unpack-jar.ts";
import { fetchCode } from "../../storm/nimbus/fetch-code.ts";
import { decodeSpec } from "../../topology/spec-text.ts";
import type { Access } from "../../transport/access.ts";
import { prepareShells } from "../../worker/prepare-shells.ts";
import type { ClusterState } from "../state/cluster-state.ts";
import type { Release } from "../state/records.ts";
import { ignoring } from "../store/store.ts";

const FETCH_ROUNDS = 5;
const FETCH_PAUSE_MS = 1000;

export interface Source {
  readonly state: ClusterState;
  readonly access: Access;
  readonly log: LogSink;
}

/** Fills `folder` anew with a release's `resources/`, installs its libraries and runs its builds. */
export async function prepareRelease(
  release: Release,
  folder: string,
  source: Source,
  signal: AbortSignal,
): Promise<void> {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder);
  const jar = join(folder, "stormjar.jar");
  await fetchJar(release.checksum, jar, source, signal);
  await unpackJar(jar, folder, []);
  await rm(jar);
  await prepareShells(decodeSpec(release.spec), { resources: join(folder, RESOURCES), log: source.log }, signal);
}

async function fetchJar(checksum: string, jar: string, { state, access }: Source, signal: AbortSignal): Promise<void> {
  const faults = new Set<string>();
  for (let rounds = 0; rounds < FETCH_ROUNDS; ) {
    const known = await Promise.all([state.leader(), state.nimbuses.all()]).catch(ignoring("unreachable"));
    const [leader, all] = known ?? [];
    const others = [...(all?.values() ?? [])].filter(({ host, port }) => host !== leader?.host || port !== leader.port);
    const nimbuses = leader ? [leader, ...others] : others;
    for (const nimbus of nimbuses) {
      try {
        return await fetchCode(nimbus, checksum, jar, access, signal);
      } catch (error) {
        signal.throwIfAborted();
        faults.add(describeError(error));
      }
    }
    // With nobody to ask, the release is not at fault.
    if (nimbuses.length > 0) rounds++;
    await delay(FETCH_PAUSE_MS, undefined, { signal });
  }
  throw new ExplainedError(`no Nimbus gave the topology's jar: ${[...faults].join(" ")}`);
}
