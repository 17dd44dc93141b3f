import { expect, test } from "vitest";
import { shellBolt, topology } from "../../src/index.ts";
import { shamal } from "../cli/shamal.ts";
import { isAlive, Rig } from "../support/child-rig.ts";
import { listSpout } from "../support/simulation.ts";

test("a build that components share runs once, before they start", async () => {
  const rig = new Rig();
  const built = shellBolt({
    command: ["sed", "-f", "made.sed"],
    lines: "text",
    outputs: ["value"],
    build: ["sh", "-c", "echo building; echo s/a/aa/ >> made.sed"],
  });
  await rig.run(
    topology("t")
      .spout("s", listSpout([["a"]]))
      .bolt("one", { from: "s" }, built, { parallelism: 2 })
      .bolt("two", { from: "one" }, built)
      .bolt("sink", { from: "two" }, rig.sink),
  );
  expect([rig.received, rig.at("info")]).toEqual([[["aaa"]], ["building"]]);
});

test("a build that fails stops the run, with its output", async () => {
  const files = { "t.yaml": `spouts: [{ id: s, command: ./s, build: "sh -c 'echo main.go:3: oops >&2; exit 2'" }]` };
  const { status, stderr } = await shamal("run t.yaml", files);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/error: s could not start: its build exited with code 2[\s\S]*main\.go:3: oops/),
  ]);
});

test("a stop ends a build", async () => {
  const rig = new Rig();
  void rig.bolt({ command: ["./never"], build: ["sh", "-c", "echo $$; exec sleep 600 >/dev/null"] }, []);
  await expect.poll(() => rig.at("info")).toHaveLength(1);
  expect([(await rig.stop()).clean, isAlive(Number(rig.at("info")[0]))]).toEqual([true, false]);
});
