import { randomUUID } from "node:crypto";
import { join, resolve } from "node:path";
import process from "node:process";
import { folderNameOf } from "../state/folder-name.ts";
import { markOf } from "../state/process-mark.ts";
import { configOf, settingsOf } from "../topology/settings.ts";
import type { TopologySpec } from "../topology/spec.ts";
import type { StateFolder } from "../worker/stores.ts";

/** Holds a folder for each topology that was given none. */
export const DEFAULT_STATE_ROOT = join(".shamal", "state");

/** The state folder of a run that this process leads. */
export function stateFolderFor(
  spec: TopologySpec,
  given = settingsOf(configOf(spec))["shamal.state.dir"],
): StateFolder {
  const folder = resolve(given ?? join(DEFAULT_STATE_ROOT, folderNameOf(spec.name)));
  return { folder, tenant: { id: randomUUID(), leader: markOf(process.pid) } };
}
