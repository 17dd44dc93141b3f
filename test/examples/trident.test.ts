import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMAND, start } from "../cli/shamal.ts";
import { freePort } from "../support/free-port.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

const runExample = (name: string, folder: string, ...args: string[]) =>
  start([...COMMAND, "run", join(import.meta.dirname, "../../examples", name, "topology.ts"), ...args], folder);

test("trident-word-count answers for a file, and after a SIGKILL goes on with what was added to it", async () => {
  const [folder, port] = [scratchFolder({ "in put.txt": "\uFEFFthe cat\r\n\r\nthe  café the\n" }), await freePort()];
  const args = ["-c", "input=in put.txt", "--state-dir", "kept", "-c", `drpc.http.port=${port}`];
  const ask = async (word: string) => (await fetch(`http://127.0.0.1:${port}/drpc/count/${word}`)).json();

  const first = runExample("trident-word-count", folder, ...args);
  await expect.poll(() => ask("the")).toEqual([["the", 3]]);
  expect([await ask("café"), await ask("dog")]).toEqual([[["café", 1]], [["dog", 0]]]);
  first.child.kill("SIGKILL");
  await first.ended;

  appendFileSync(join(folder, "in put.txt"), "the dog");
  const second = runExample("trident-word-count", folder, ...args);
  await expect.poll(() => ask("dog")).toEqual([["dog", 1]]);
  await expect.poll(() => ask("the")).toEqual([["the", 4]]);
  second.signalGroup("SIGINT");
  expect(await second.ended).toMatchObject({ status: 0, stderr: expect.not.stringMatching(/warn|error/i) });
});

test("trident-word-count asks for its input", async () => {
  const { status, stderr } = await runExample("trident-word-count", scratchFolder()).ended;
  expect([status > 0, stderr]).toEqual([true, expect.stringContaining("Name one with -c input=FILE")]);
});

test("trident-global-count counts its replayed batch once", async () => {
  const { status, stdout, stderr } = await runExample("trident-global-count", scratchFolder()).ended;
  expect(stderr).toContain("batch 2 failed while committing");
  const totals = [3, 6, 9, 11].map((total, index) => `${total} words after batch ${index + 1}\n`);
  expect([status, stdout]).toEqual([0, totals.join("")]);
});
