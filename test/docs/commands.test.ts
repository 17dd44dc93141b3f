import { readFileSync } from "node:fs";
import { Help } from "commander";
import { expect, test } from "vitest";
import { declaredCommands, examplesOf, pathOf } from "../cli/declared.ts";
import { code, table } from "./markdown.ts";

/** An option that this many commands have is described once. */
const SHARED_BY = 3;

const help = new Help();
const commands = declaredCommands().filter((each) => each.parent && help.visibleCommands(each.parent).includes(each));

const rowOf = (option) => [code([option.flags]), help.optionDescription(option)];
const keyOf = (option) => rowOf(option).join();
const optionsOf = (command) => command.options.filter((option) => !option.hidden);
const common = commands
  .flatMap(optionsOf)
  .filter((option, _, all) => all.filter((other) => keyOf(other) === keyOf(option)).length >= SHARED_BY);
// One meaning for each name: any other is described where it is used.
const shared = common.filter((option) => option === common.find(({ long }) => long === option.long));
const isShared = (option) => shared.some((other) => keyOf(other) === keyOf(option));

function section(command) {
  const options = optionsOf(command);
  const rows = [
    ...command.registeredArguments.map((argument) => [code([argument.name()]), help.argumentDescription(argument)]),
    ...options.filter((option) => !isShared(option)).map(rowOf),
  ];
  const sharedNames = options.filter(isShared).map((option) => option.long);
  const sharedNote = sharedNames.length > 0 ? `\n[Shared options](#shared-options): ${code(sharedNames)}.` : "";
  return [
    `## ${pathOf(command)}`,
    `${code([help.commandUsage(command)])}. ${command.description()}${sharedNote}`,
    rows.length > 0 && table(["argument", "meaning"], rows),
    `For example: ${code(examplesOf(command))}.`,
  ].filter(Boolean);
}

test("docs/commands.md is the commands' help", async () => {
  const page = [
    "# Command reference",
    "Every command, as its `--help` describes it. [The `shamal` command](cli.md) says which to use for what, and covers the\nlog and the exit status.",
    ...commands.flatMap(section),
    "## Shared options",
    table(["option", "meaning"], shared.map(rowOf)),
  ];
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot("../../docs/commands.md");
});

test("docs/cli.md lists every command", () => {
  const page = readFileSync(new URL("../../docs/cli.md", import.meta.url), "utf8");
  const [listing] = /^\| command \|.*?\n\n/ms.exec(page);
  const listed = listing.split("\n").flatMap((row) => row.split("|")[1]?.match(/(?<=`)[a-z][\w-]*/g) ?? []);
  const declared = commands.filter((command) => !command.parent.parent).map((command) => command.name());
  expect(listed.sort()).toEqual(declared.sort());
});
