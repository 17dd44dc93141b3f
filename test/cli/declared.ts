// The command's declarations, with every action taken out.
import type { Command } from "commander";
import { declareProgram } from "../../src/cli/program.ts";

const withDescendants = (command: Command): Command[] => [command, ...command.commands.flatMap(withDescendants)];

/** As it is typed: `shamal state dump`. */
export const pathOf = (command: Command): string =>
  command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();

/** `shamal` and every command below it, hidden ones too. */
export function declaredCommands(): Command[] {
  const errors = { say: console.error };
  return withDescendants(declareProgram(errors, () => {}));
}

/** Parses a command line and runs nothing. Gives the command that would have run, or the help that was printed. */
export function parse(line: string): { ran?: string; help: string } {
  const commands = declaredCommands();
  const result = { ran: undefined, help: "" };
  for (const command of commands) {
    command.configureOutput({ writeOut: (text) => (result.help += text) });
    if (command.commands.length === 0) command.action(() => void Object.assign(result, { ran: pathOf(command) }));
  }
  try {
    commands[0].parse(line.split(" > ")[0].split(" ").slice(1), { from: "user" });
  } catch (error) {
    if (error.code !== "commander.helpDisplayed") throw error;
  }
  return result;
}

export function examplesOf(command: Command): string[] {
  const [, lines = ""] = parse(`${pathOf(command)} --help`).help.split("\nExamples:\n");
  return lines.match(/\S.*/g) ?? [];
}
