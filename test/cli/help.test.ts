import process from "node:process";
import { describe, expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../support/scratch-folder.ts";
import { declaredCommands, examplesOf, parse, pathOf } from "./declared.ts";
import { shamal } from "./shamal.ts";

describe.each(declaredCommands().map((command) => [pathOf(command), command]))("%s --help", (path, command) => {
  test("describes it, and each argument and option", () => {
    const parts = [...command.registeredArguments, ...command.createHelp().visibleOptions(command)];
    expect(command.description()).not.toBe("");
    expect(parts.filter((part) => !part.description).map((part) => part.name())).toEqual([]);
  });

  test("has examples, which it accepts", () => {
    const before = process.cwd();
    // A folder that an example names must exist.
    process.chdir(scratchFolder({ "resources/split.py": "" }));
    onTestFinished(() => process.chdir(before));
    const examples = examplesOf(command);
    expect(examples).not.toEqual([]);
    for (const example of examples) expect(`${parse(example).ran} `).toMatch(new RegExp(`^${path} `));
  });
});

test.each(["--help", "run -h", "help state", "state dump --help"])(
  "'%s' prints to stdout, and exits 0",
  async (args) => {
    const stdout = expect.stringMatching(/^Usage: shamal .*\nExamples:\n {2}shamal /s);
    expect(await shamal(args)).toEqual({ status: 0, stdout, stderr: "" });
  },
);
