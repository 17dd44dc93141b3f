import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { describe, expect, test } from "vitest";
import { COMMAND, start } from "../../cli/shamal.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { projectDir } from "../support/tools.ts";
import { cluster } from "./support/cluster.ts";

const EXPECTED = [
  ...["BRULEE=1", "CREME=1", "CREME=2", "FRAICHE=1", "NORTH=1", "WIND=1", "WIND=2"].map((count) => `${count} A 'B' $C`),
  ...["Crème brûlée", "North Wind", "crème fraîche", "wind"].map((line) => `acked ${line}`),
];

const linesOf = (file) => (existsSync(file) ? readFileSync(file, "utf8").trimEnd().split("\n").sort() : []);
const shamal = (line) => cluster.shamal(line.split(" "));
const statusOf = async (name) => new RegExp(`^${name} +(\\w+)`, "m").exec((await shamal("list")).stdout)?.[1];

describe("submit", () => {
  test("[ci] a jar of five languages, with a library that the supervisor lacks, runs on Storm as it does here", async () => {
    const folder = scratchFolder();
    const [jar, onStorm, here] = ["app.jar", "on storm", "here"].map((name) => join(folder, name));
    const source = join(import.meta.dirname, "polyglot/topology.ts");
    const packing = await start([...COMMAND, "package", source, "--vendor", "-o", jar]).ended;
    expect(packing.stdout, packing.stderr).toContain("text_unidecode-1.3");
    expect((await cluster.run(["python3", "-c", "import text_unidecode"])).stderr).toContain("ModuleNotFoundError");

    const submitted = await cluster.shamal(["submit", jar, "--nimbus", "127.0.0.1:6627", "-c", `test.out=${onStorm}`]);
    expect(submitted).toEqual({ status: 0, stdout: "Submitted topology: polyglot, to 127.0.0.1:6627\n", stderr: "" });
    await cluster.until("every verdict", () => linesOf(onStorm).length >= EXPECTED.length);
    expect(linesOf(onStorm)).toEqual(EXPECTED);
    expect(JSON.parse((await shamal("get-errors polyglot")).stdout)["Comp-Errors"]).toEqual({});
    expect((await cluster.shamal(["submit", jar])).stderr).toContain('the name "polyglot" is taken');

    await shamal("deactivate polyglot");
    expect(await statusOf("polyglot")).toBe("INACTIVE");
    expect(await shamal("rebalance polyglot -w 0 -e count=1")).toMatchObject({ status: 0 });
    await cluster.until("the rebalance", async () => {
      const executors = await cluster.evaluate('(await nimbus.describe("polyglot")).executors');
      return executors.filter(({ component_id }) => component_id === "count").length === 1;
    });
    await shamal("kill polyglot -w 0");
    await cluster.until("the kill", async () => (await statusOf("polyglot")) === undefined);

    const env = { SHAMAL_LIBRARIES: join(folder, "libraries") };
    expect(await cluster.shamal(["jar", jar, "-c", `test.out=${here}`], { env })).toMatchObject({ status: 0 });
    expect(linesOf(here)).toEqual(EXPECTED);
  }, 300_000);

  test("submit() sends a YAML file, and a library that cannot be had shows in get-errors", async () => {
    const cwd = scratchFolder({
      "t.yaml": `
config: { shamal.python.requirements: requirements.txt, topology.environment: { PIP_NO_INDEX: 1 } }
spouts: [{ id: s, command: python3 s.py, outputs: [n] }]`,
      "requirements.txt": "absent-library",
      "s.py": "",
    });
    const script = `
      import { submit } from ${JSON.stringify(join(projectDir, "dist/index.js"))};
      console.log((await submit("t.yaml", { name: "lacking" })).name);`;
    const result = await cluster.run([process.execPath, "--input-type=module", "--eval", script], { cwd });
    expect(result).toEqual({ status: 0, stdout: "lacking\n", stderr: "" });
    await cluster.until("the installer's error", async () =>
      /pip could not install.*absent-library/.test((await shamal("get-errors lacking")).stdout),
    );
    await shamal("kill lacking -w 0");
  });
});
