// Jars as Java's tools make them, with Storm's own scripts and clients.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMAND, start } from "../../cli/shamal.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { stormHome } from "../support/tools.ts";

const WORD_COUNT = `
name: shell-topology
spouts:
  - { id: sentences, className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout, constructorArgs: [[node, randomsentence.js], [word]] }
bolts:
  - { id: split, className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt, constructorArgs: [[python3, splitsentence.py], [word]] }
  - { id: count, className: org.apache.storm.testing.TestWordCounter }
  - { id: log, className: org.apache.storm.flux.wrappers.bolts.LogInfoBolt }
streams:
  - { from: sentences, to: split, grouping: { type: SHUFFLE } }
  - { from: split, to: count, grouping: { type: FIELDS, args: [word] } }
  - { from: count, to: log, grouping: { type: SHUFFLE } }`;

test("[ci] Flux's own wrappers jar, with the stock clients and a YAML file added by jar(1), counts words", async () => {
  const folder = scratchFolder({ "mots é.yaml": WORD_COUNT });
  execFileSync("cp", [join(stormHome, "flux/flux-wrappers-2.8.3.jar"), "app.jar"], { cwd: folder });
  const env = { ...process.env, LC_ALL: "C.UTF-8" };
  execFileSync("jar", ["uf", "app.jar", "mots é.yaml", "-C", join(stormHome, "clients"), "resources"], {
    cwd: folder,
    env,
  });
  for (const args of [
    ["local", "--local-ttl", "1", "app.jar", "org.apache.storm.flux.Flux", "-R", "/mots é.yaml"],
    ["run", "app.jar", "--duration", "1", "--use-adapters"],
  ]) {
    const { status, stderr } = await start([...COMMAND, ...args], folder).ended;
    expect([status, stderr]).toEqual([0, expect.stringMatching(/source: count:\d, stream: default, \["\w+",2\]/)]);
    expect(stderr.match(/--use-adapters/g) ?? []).toHaveLength(args.includes("--use-adapters") ? 0 : 1);
  }
});
