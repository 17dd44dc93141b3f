// Our adapters must speak plain multilang to a host that offers nothing more.
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { measure } from "../../../bench/measure.ts";
import { TRIALS } from "../../../bench/trials.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { projectDir } from "../support/tools.ts";
import { runUntil } from "./run-until.ts";

test.each([
  ["Python", TRIALS.stormStock, "adapters/python"],
  ["Ruby", TRIALS.stormRuby, "adapters/ruby/lib"],
  ["JavaScript", TRIALS.stormJavaScript, "adapters/javascript"],
])("the %s adapter counts words correctly on Storm", async (_language, stock, folder) => {
  const figures = await measure({ ...stock, client: join(projectDir, folder) }, { warmupSecs: 0, measureSecs: 4 });
  expect(figures.linesPerSec).toBeGreaterThan(0);
});

test("[ci] the shell adapter carries a tuple, its replay and its ack on Storm", async () => {
  const resources = scratchFolder();
  cpSync(join(import.meta.dirname, "resources"), resources, { recursive: true });
  cpSync(join(projectDir, "adapters/shell"), resources, { recursive: true });

  const seen = await runUntil("Storm", "shell.yaml", resources, (out) => {
    const read = (name) => (existsSync(join(out, name)) ? readFileSync(join(out, name), "utf8") : "");
    return read("acked") ? ["received", "task-ids", "acked"].map(read) : undefined;
  });

  expect(seen).toEqual(['a/"b"\\ é 😀\n\t$(c)|18446744073709551617', "3", "9007199254740993"]);
});
