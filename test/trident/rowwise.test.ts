import { expect, test } from "vitest";
import { trident } from "../../src/trident/index.ts";
import { listSpout, runToEnd } from "./support.ts";

test("an emit of each() that was not awaited stops the run, and is not lost in silence", async () => {
  const built = trident("late");
  built
    .newStream("rows", listSpout(["k"], [[["a"]]]))
    .each(["n"], (_row, emit) => void Promise.resolve([1]).then(emit));
  await expect(runToEnd(built)).rejects.toThrow("each() emitted [1] after its function had returned");
});
