import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { startShamal } from "../../cli/shamal.ts";
import { awkwardScrape } from "../../ui/prometheus-fixture.ts";
import { promtoolPath, venvPython } from "../support/tools.ts";

const LINES = 1000;

/** Each line has three words. `split` fails every tenth line once, before it emits. */
const PROJECT = {
  "t.yaml": `
name: totals
spouts: [{ id: lines, command: python3 lines.py, outputs: [n, line] }]
bolts:
  - { id: split, command: python3 split.py, outputs: [word], parallelism: 2 }
  - { id: tally, command: [${JSON.stringify(venvPython)}, tally.py] }
streams:
  - { from: lines, to: split, grouping: { fields: [n] } }
  - { from: split, to: tally }`,
  "lines.py": `
import storm
@storm.spout
def lines():
    for n in range(${LINES}): yield n, "dry north wind"
lines.run()`,
  "split.py": `
import storm
failed = set()
class Split(storm.Bolt):
    def process(self, tup):
        n, line = tup.values
        if n % 10 == 0 and n not in failed:
            failed.add(n)
            return storm.fail(tup)
        for word in line.split():
            storm.emit([word], anchors=[tup])
            storm.metrics.histogram("wordBytes", len(word))
        storm.metrics.gauge("failed.count", len(failed))
        storm.rpcMetrics("lines seen", None)
        storm.ack(tup)
Split().run()`,
  "tally.py": `
import pystorm
class Tally(pystorm.Bolt):
    def process(self, tup): self.report_metric("letters", len(tup.values[0]))
Tally().run()`,
};

function expectPromtoolToPass(input: string): void {
  const { status, stdout, stderr } = spawnSync(promtoolPath, ["check", "metrics"], { input, encoding: "utf8" });
  expect([status, stdout + stderr]).toEqual([0, ""]);
}

async function checkTotals(workers: number): Promise<void> {
  const { output, signalGroup, ended } = startShamal(
    `run t.yaml --ui --stay -c ui.port=0 --workers ${workers}`,
    PROJECT,
  );
  await expect.poll(() => output.stderr, { timeout: 60_000 }).toContain("its UI stays at");
  const response = await fetch(new URL("/metrics", /stays at (\S+)/.exec(output.stderr)?.[1]));
  const text = await response.text();
  signalGroup("SIGINT");
  expect((await ended).status, output.stderr).toBe(0);
  expect(response.headers.get("content-type")).toContain("version=0.0.4");
  expectPromtoolToPass(text);

  const total = (name: string, component: string) =>
    [
      ...text.matchAll(new RegExp(`^shamal_${name}\\{topology="totals",component="${component}".*\\} (.*)$`, "gm")),
    ].reduce((sum, [, value]) => sum + Number(value), 0);
  const [replays, words] = [LINES / 10, 3 * LINES];
  const expected = {
    lines: {
      ...{ emitted_total: LINES + replays, transferred_total: LINES + replays, acked_total: LINES },
      ...{ failed_total: replays, timed_out_total: 0, complete_latency_seconds_count: LINES, backlog: 0 },
    },
    split: {
      ...{ executed_total: LINES + replays, emitted_total: words, acked_total: LINES, failed_total: replays },
      ...{ user_lines_seen_total: LINES, user_failed_count_value: replays },
      ...{ user_word_bytes_count: words, user_word_bytes_sum: 12 * LINES },
    },
    tally: { executed_total: words, acked_total: words, restarts_total: 0, user_letters_total: 12 * LINES },
  };
  for (const [component, figures] of Object.entries(expected)) {
    const found = Object.keys(figures).map((name) => [name, total(name, component)]);
    expect(Object.fromEntries(found), component).toEqual(figures);
  }
}

test("[ci] in two workers, promtool passes and the counters equal a finite run's totals", () => checkTotals(2));

test("in one process too", () => checkTotals(1));

test("promtool passes awkward names, each used as every kind", async () => expectPromtoolToPass(await awkwardScrape()));
