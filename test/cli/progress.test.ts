import { expect, test } from "vitest";
import { progressLines } from "../../src/cli/progress.ts";

test("progress counts at the spouts, with the rate since the last report", () => {
  const line = progressLines();
  const stats = (elapsedSecs: number, emitted: number, restarts: number) => ({
    elapsedSecs,
    components: [
      { role: "spout", emitted, acked: emitted - 10, failed: 3, pending: 7, restarts: 0 },
      { role: "bolt", emitted: 9, acked: 9, failed: 9, pending: 9, restarts },
    ],
  });
  expect(line(stats(0.5, 1000, 0))).toBe("0 s  emitted 1,000 (2,000/s)  acked 990  failed 3  pending 7");
  expect(line(stats(1, 1_001_000, 2))).toBe(
    "1 s  emitted 1,001,000 (2,000,000/s)  acked 1,000,990  failed 3  pending 7  restarts 2",
  );
});
