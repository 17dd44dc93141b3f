import { randomUUID } from "node:crypto";
import process from "node:process";
import { declared } from "../../storm/nimbus/service.ts";
import { InvalidTopologyError } from "../../topology/problem.ts";
import type { TopologySpec } from "../../topology/spec.ts";
import { decodeConfig, encodeSpec } from "../../topology/spec-text.ts";
import { encodeJson } from "../../values/json-encode.ts";
import type { Release } from "../state/records.ts";
import { admit, withoutAccess } from "./admission.ts";
import { replaced } from "./changes.ts";
import type { NimbusParts } from "./parts.ts";
import { find, readTopologies } from "./snapshot.ts";

export interface Submission {
  readonly location: string;
  /** May throw anything. */
  readonly readSpec: () => TopologySpec;
  /** JSON. Only a jar that Shamal packaged has it. */
  readonly given?: string | undefined;
  readonly inactive?: boolean | undefined;
  readonly replace?: boolean | undefined;
}

/** Records a topology, or a replacement for one, once the standbys have its code. Returns the release's id. */
export async function accept(parts: NimbusParts, submission: Submission): Promise<string> {
  const { config, inbox, code, replicator, log } = parts;
  await parts.leader();
  let given: string | undefined;
  const spec = admit(() => {
    given = submission.given && encodeJson(withoutAccess(decodeConfig(submission.given)));
    return submission.readSpec();
  }, config.defaults);
  const { name } = spec;
  const checksum = await code.add(inbox.pathOf(submission.location));
  await replicator.spread(checksum, spec.config).catch((error) => {
    throw error instanceof InvalidTopologyError ? declared("InvalidTopologyException", error.message) : error;
  });
  const release: Release = { id: randomUUID(), spec: encodeSpec(spec), given, checksum };
  await (await parts.leader()).command(async (state) => {
    const topologies = await readTopologies(state);
    const running = find(topologies, { name });
    if (running && !submission.replace) throw declared("AlreadyAliveException", `${name} is already active`);
    if (running) return state.storms.put(running.id, replaced(running.storm, release));
    const submittedMs = Date.now();
    // Storm's shape, in which a counter tells apart two submissions in one second. This one needs no storing.
    const id = `${name}-${(submittedMs % 1000) + 1}-${Math.floor(submittedMs / 1000)}`;
    const status = submission.inactive ? "INACTIVE" : "ACTIVE";
    await state.storms.put(id, {
      name,
      status,
      owner: process.env.USER ?? "shamal",
      submittedMs,
      release,
      logLevels: {},
    });
  });
  log({ level: "info", message: `${name} was submitted, with the jar ${checksum}` });
  return release.id;
}
