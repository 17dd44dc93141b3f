import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Snapshot, stateFoldersAt } from "../../../src/state/lmdb/inspect.ts";
import { blocks } from "../../docs/blocks.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";

const REPEATS = 3;

/** The docs' Python counter, fed from a log. No word is in two chunks, so that a replay cannot hide a loss. */
export class Counter {
  readonly folder = scratchFolder({ "count.py": blocks("keyed-state", "python")[0], "words.log": "" });
  readonly words: string[] = [];

  declare(parallelism, workers, more = "") {
    const text = `name: counter
config: { topology.workers: ${workers}, topology.max.spout.pending: 2000, topology.message.timeout.secs: 10 }
spouts:
  - { id: words, builtin: tail, options: { path: ${JSON.stringify(join(this.folder, "words.log"))}, poll: 20ms } }
bolts:
  - { id: count, command: python3 count.py, outputs: [word, count], parallelism: ${parallelism}, state: true }
streams:
  - { from: words, to: count, grouping: { fields: [line] } }
${more}`;
    writeFileSync(join(this.folder, "topology.yaml"), text);
    writeFileSync(join(this.folder, "count.py"), blocks("keyed-state", "python")[0].replaceAll("word", "line"));
  }

  /** Returns the new words. */
  feed(count) {
    const words = Array.from({ length: count }, (_, index) => `w${this.words.length + index}`);
    this.words.push(...words);
    this.repeat(words, REPEATS);
    return words;
  }

  repeat(words, times = 1) {
    appendFileSync(join(this.folder, "words.log"), `${words.join("\n")}\n`.repeat(times));
  }

  async counts(root = join(this.folder, ".shamal/state")) {
    const counts = new Map<string, number>();
    for (const snapshot of stateFoldersAt(root).map((folder) => new Snapshot(folder))) {
      for (const name of snapshot.tables.filter(({ table }) => table === "count"))
        for (const { key, value } of snapshot.rows(name)) counts.set(JSON.parse(key), Number(value));
      await snapshot.close();
    }
    return counts;
  }

  /** How many words are counted less often than they were fed. */
  async short(root?: string) {
    const counts = await this.counts(root);
    return this.words.filter((word) => (counts.get(word) ?? 0) < REPEATS).length;
  }
}

/** The processes below one of ours whose command line matches. */
export function descendants(root: number, pattern: RegExp): number[] {
  const lines = execFileSync("ps", ["-eo", "pid=,ppid=,args="], { encoding: "utf8" }).trim().split("\n");
  const all = lines.map((line) => /^\s*(\d+)\s+(\d+) (.*)/.exec(line) ?? []);
  const below = (parent) =>
    all.filter((row) => Number(row[2]) === parent).flatMap((row) => [row, ...below(Number(row[1]))]);
  return below(root).flatMap(([, pid, , args]) => (pattern.test(args) ? Number(pid) : []));
}
