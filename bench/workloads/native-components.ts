import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { basicBolt, field, spout } from "shamal";

const REPORT_ID = -1;

/** Emits for `workload.warmup.secs` and `workload.measure.secs`, or else `workload.lines` lines; then reports. */
export const lines = spout({
  outputs: { sentence: field<string>() },
  streams: { report: ["folder"] },
  create({ config, resources }) {
    const sentences = readFileSync(join(resources, "sentences.txt"), "utf8").trimEnd().split("\n");
    const folder = String(config["workload.out"]);
    const maxLines = Number(config["workload.lines"] ?? Infinity);
    const measureFrom = performance.now() + 1000 * Number(config["workload.warmup.secs"] ?? 0);
    const measureTo = measureFrom + 1000 * Number(config["workload.measure.secs"] ?? Infinity);
    const emitTo = measureTo + 1000 * Number(config["workload.cooldown.secs"] ?? 0);
    let emitted = 0;
    let acked = 0;
    let failed = 0;
    let measured = 0;
    let reportSent = false;

    function writeResult(): void {
      const measuredSecs = (Math.min(measureTo, performance.now()) - measureFrom) / 1000;
      const result = {
        counts_ok:
          failed === 0 &&
          acked > 0 &&
          isDeepStrictEqual(reportedCounts(folder).sort(), [...expectedCounts(sentences, emitted)].sort()),
        lines_per_sec: Math.round(measured / measuredSecs),
        emitted,
        acked,
        failed,
      };
      writeFileSync(join(folder, "result.tmp"), JSON.stringify(result));
      renameSync(join(folder, "result.tmp"), join(folder, "result.json"));
    }

    return {
      next(out) {
        if (performance.now() < emitTo && emitted < maxLines) {
          out.emit({ sentence: sentences[emitted % sentences.length] as string }, { id: emitted++ });
        } else if (!reportSent && acked + failed === emitted) {
          reportSent = true;
          out.emit({ folder }, { stream: "report", id: REPORT_ID });
        }
      },
      ack(id) {
        if (id === REPORT_ID) return writeResult();
        acked++;
        const now = performance.now();
        if (now >= measureFrom && now < measureTo) measured++;
      },
      fail(id) {
        failed++;
        if (id === REPORT_ID) writeResult();
      },
    };
  },
});

export const split = basicBolt<{ sentence: string }, readonly ["word"]>({
  outputs: ["word"],
  create: () => ({
    execute(tuple, out) {
      for (const word of tuple.get("sentence").split(" ")) out.emit({ word });
    },
  }),
});

export const countInputs = [
  { from: "split", grouping: { fields: ["word"] } },
  { from: "lines", stream: "report", grouping: "all" },
] as const;

export const count = basicBolt<unknown>({
  create({ taskId }) {
    const counts = new Map<string, number>();
    return {
      execute(tuple) {
        if (tuple.stream === "report") {
          writeFileSync(join(tuple.values[0] as string, `counts-${taskId}.json`), JSON.stringify([...counts]));
        } else {
          const word = tuple.values[0] as string;
          counts.set(word, (counts.get(word) ?? 0) + 1);
        }
      },
    };
  },
});

/** Counts travel in files, since their tasks may be in another worker. A word that reached two tasks is listed twice. */
function reportedCounts(folder: string): [string, number][] {
  return readdirSync(folder).flatMap((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
}

export function expectedCounts(sentences: readonly string[], emitted: number): Map<string, number> {
  const expected = new Map<string, number>();
  for (const [index, sentence] of sentences.slice(0, emitted).entries()) {
    const times = Math.ceil((emitted - index) / sentences.length);
    for (const word of sentence.split(" ")) expected.set(word, (expected.get(word) ?? 0) + times);
  }
  return expected;
}
