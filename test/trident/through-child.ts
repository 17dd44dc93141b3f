import { fixedBatchSpout, shellFunction, trident } from "../../src/trident/index.ts";
import type { Rig } from "../support/child-rig.ts";
import { stateFolder } from "./support.ts";

/** More rows than a child is probed with. Every seventh has no words. */
export const LINES = Array.from({ length: 150 }, (_, id) => [id, id % 7 === 0 ? "" : `a${id} b${id}`]);
export const WORDS = LINES.flatMap(([id, line]) => (line ? line.split(" ").map((word) => [id, line, word]) : []));

/** The rows that commit when a child splits `LINES`. With `stays`, the input never ends. */
export async function through(rig: Rig, child: object, { use, batchSize = 40, stays = false, config = {} } = {}) {
  const built = trident("through");
  const spout = fixedBatchSpout({ fields: ["id", "line"], rows: LINES, batchSize });
  const lines = built.newStream("lines", spout);
  if (stays) built.newStream("idle", { ...spout, coordinator: () => ({ plan() {} }) });
  const stream = use?.(lines) ?? lines.each(shellFunction({ ...child, outputs: ["word"] }), { inputs: ["line"] });
  const committed = [];
  const update = (_state, rows) => committed.push(...rows.map(Object.values));
  stream.partitionPersist("rows", { kind: "opaque", open: () => ({}) }, { update });
  const { error } = await rig.run(built, {
    stateDir: stateFolder(),
    config: { "shamal.restart.backoff.ms": 1, ...config },
  });
  if (error) throw error;
  return committed;
}
