import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { PROJECT } from "../streamparse/project.ts";
import { daemons } from "./support/daemons.ts";

const becomes = (row?: string) => daemons.until(`sums as ${row}`, async () => (await daemons.row("sums")) === row);
const ENVIRONMENT = { nimbus: "localhost", use_ssh_for_nimbus: false, use_virtualenv: false, virtualenv_root: "" };

function project() {
  const config = JSON.parse(PROJECT["config.json"]);
  Object.assign(config.envs.prod, ENVIRONMENT);
  return scratchFolder({
    ...PROJECT,
    "config.json": JSON.stringify(config),
    "project.clj": "",
    "virtualenvs/sums.txt": "",
  });
}

async function sparse(cwd: string, ...args: string[]) {
  expect((await daemons.shamal("stand-ins bin")).status).toBe(0);
  const { status, stdout, stderr } = await daemons.run(["sparse", ...args], cwd);
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

async function java(...args: string[]) {
  const { status, stdout, stderr } = await daemons.stormctl("command", ...args);
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

describe("Storm's clients, by loopback", () => {
  test("sparse submits, lists and kills", async () => {
    const cwd = project();
    await sparse(cwd, "submit");
    await daemons.until(
      "both sums",
      () => /sum 2500/.test(daemons.log("sums")) && /sum 2550/.test(daemons.log("sums")),
    );
    expect(await sparse(cwd, "list")).toMatch(/\| sums +\| 5 .*\| ACTI/);
    await sparse(cwd, "kill");
    await becomes();
  });

  test("the Java client lists, deactivates, activates, rebalances, reads errors and kills", async () => {
    await sparse(project(), "submit", "-o", "topology.workers=1");
    expect(await java("ListTopologies")).toMatch(/^sums +ACTIVE +5 +1 /m);
    await java("Deactivate", "sums");
    await becomes("INACTIVE 5 1");
    await java("Activate", "sums");
    await java("Rebalance", "sums", "-n", "2", "-e", "evens=1");
    await becomes("ACTIVE 5 2");
    expect(await java("GetErrors", "sums")).toContain('"Topology Name":"sums"');
    await java("KillTopology", "sums");
    await becomes();
  });

  test("a Java topology is refused, with its components' names", async () => {
    const folder = scratchFolder({
      "t.yaml":
        "name: java\nspouts: [{ id: words, className: org.apache.storm.testing.TestWordSpout }]\nbolts: []\nstreams: []",
    });
    const jar = join(daemons.folder, "java.jar");
    expect((await daemons.stormctl("pack", jar, folder)).status).toBe(0);
    const { status, stdout, stderr } = await daemons.stormctl(
      "jar",
      jar,
      "org.apache.storm.flux.Flux",
      join(folder, "t.yaml"),
    );
    expect([status, stdout + stderr]).toEqual([
      1,
      expect.stringContaining('spout "words" is a serialized Java object'),
    ]);
  });
});
