import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, test } from "vitest";
import {
  brokenRules,
  check,
  component,
  documentedFindings,
  findingsOf,
  idsOf,
  pathOf,
} from "../../conformance/support.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { bareVenvPython, stockClientsDir, venvPython } from "../support/tools.ts";

/** Where a stock client hangs, it costs this. */
const TIMEOUT_MS = 6000;

test("[ci] the Ruby adapter passes", async () => {
  const results = await check(["ruby", component("rb")]);
  expect(brokenRules(results)).toEqual([]);
  expect(findingsOf(results)).toEqual(documentedFindings("Ruby"));
});

test.for([
  ["storm.py", bareVenvPython, "py"],
  ["storm.rb", "ruby", "rb"],
  ["storm.js", process.execPath, "cjs"],
])("the manual's findings on %s are what the suite finds", async ([client, interpreter, extension]) => {
  const script = `component.${extension}`;
  const files = { [client]: readFileSync(join(stockClientsDir, client)), [script]: readFileSync(component(extension)) };
  const results = await check([interpreter, script], { cwd: scratchFolder(files), timeoutMs: TIMEOUT_MS });
  expect(findingsOf(results)).toEqual(documentedFindings(client));
});

test("the manual's findings on pystorm are what the suite finds", async () => {
  const results = await check([venvPython, pathOf("test/integration/conformance/with_pystorm.py")]);
  expect(findingsOf(results)).toEqual(documentedFindings("pystorm"));
});

test("beneath pystorm, the batched dialect adds no finding to those on pystorm itself, but for its lack of state", async () => {
  const config = { "shamal.use.adapters": true };
  const results = await check([venvPython, pathOf("test/integration/conformance/with_pystorm.py")], { config });
  const own = documentedFindings("pystorm");
  const added = Object.keys(findingsOf(results)).filter((id) => !(id.replace(/^batched\//, "") in own));
  expect(added).toEqual(["state/accept"]);
  expect(idsOf(results, "passed")).toContain("batched/accept");
});
