// The topology in which a spout stands trial, and the files through which it is watched.
import { resolve } from "node:path";
import type { Config } from "../../topology/component.ts";

/** A spout as YAML gives it, without its `id`. A `module` is absolute, or relative to this process's folder. */
export type SpoutEntry = { readonly parallelism?: number; readonly config?: Config } & (
  | { readonly module: string; readonly export?: string }
  | { readonly builtin: string; readonly options?: object }
);

export const FILES = { topology: "contract.yaml", held: "held", arrived: "arrived.txt", errors: "errors.jsonl" };

/** It fails one tuple in ten, and sits on the number in the file `held`, so that one is sure to be pending at a kill. */
const JUDGE = `
import { readFileSync, writeFileSync } from "node:fs";
import { bolt } from "shamal";
export default bolt({
  outputs: ["n"],
  create(context) {
    let seed = context.taskId;
    return {
      execute(tuple, out) {
        const { n, mayHold } = tuple.get("value");
        if (mayHold && readFileSync("${FILES.held}", "utf8") === String(n)) return writeFileSync("holding-" + n, "");
        seed = (seed * 48271) % 2147483647;
        if (seed % 10 === 0) return out.fail(tuple);
        out.emit([n], { anchors: tuple });
        out.ack(tuple);
      },
    };
  },
});`;

export function filesFor(spout: SpoutEntry): Record<string, string> {
  const topology = {
    config: { "topology.workers": 2, "topology.message.timeout.secs": 3, "topology.max.spout.pending": 500 },
    spouts: [{ ...spout, id: "source", ...("module" in spout && { module: resolve(spout.module) }) }],
    bolts: [
      { id: "judge", module: "./judge.ts", parallelism: 2 },
      { id: "arrived", builtin: "file", options: { path: FILES.arrived, format: "text", sync: false } },
      { id: "rejected", builtin: "file", options: { path: FILES.errors, sync: false } },
    ],
    streams: [
      { from: "source", to: "judge" },
      { from: "judge", to: "arrived" },
      { from: "source", stream: "errors", to: "rejected" },
    ],
  };
  return { "judge.ts": JUDGE, [FILES.held]: "", [FILES.topology]: JSON.stringify(topology) };
}
