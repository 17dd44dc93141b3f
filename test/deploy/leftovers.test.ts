import { readdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMAND, start } from "../cli/shamal.ts";
import { mockNimbus } from "../support/mock-nimbus.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { zip } from "../support/zip.ts";

const PROJECT = { "t.yaml": "spouts: [{ id: s, command: python3 s.py, outputs: [a] }]", "resources/s.py": "" };
const PATIENT = { timeout: 15_000 };

const startWith = (temporary, args, project) => start(["env", `TMPDIR=${temporary}`, ...COMMAND, ...args], project);

test("Ctrl-C during package leaves no part of a jar, and no temporary folder", async () => {
  const [project, temporary, out] = [scratchFolder(PROJECT), scratchFolder(), scratchFolder()];
  truncateSync(join(project, "resources/s.py"), 2 ** 32);
  const packaging = startWith(temporary, ["package", "t.yaml", "-o", join(out, "app.jar")], project);
  await expect.poll(() => readdirSync(out), PATIENT).toHaveLength(1);
  packaging.signalGroup("SIGINT");
  await packaging.ended;
  await expect.poll(() => [...readdirSync(out), ...readdirSync(temporary)], PATIENT).toEqual([]);
});

test.each(["shell resources true", "submit t.yaml"])("Ctrl-C during %s leaves no copy of the files", async (args) => {
  const temporary = scratchFolder();
  const nimbus = await mockNimbus({
    isTopologyNameAllowed: () => ({ success: true }),
    beginFileUpload: () => new Promise(() => uploading.signalGroup("SIGINT")),
  });
  const [command, ...rest] = args.split(" ");
  const uploading = startWith(temporary, [command, "--nimbus", nimbus.address, ...rest], PROJECT);
  await uploading.ended;
  expect(uploading.child.signalCode).toBe("SIGINT");
  await expect.poll(() => readdirSync(temporary), PATIENT).toEqual([]);
});

test.each(["package t.yaml", "validate app.jar"])("%s explains a TMPDIR that is not there", async (args) => {
  const project = scratchFolder(PROJECT);
  zip(join(project, "app.jar"), PROJECT);
  const { status, stderr } = await startWith("gone", args.split(" "), project).ended;
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^gone: error: no temporary folder .* Set TMPDIR.*\n$/)]);
});
