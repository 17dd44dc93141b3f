import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { Command, CommanderError } from "commander";
import type { LogFormat } from "../observe/log-format.ts";
import { COMMANDS } from "./commands.ts";
import { examples } from "./declare.ts";
import { EXIT } from "./exit-status.ts";
import { Output } from "./output.ts";

/** Runs the command that `args` name, and returns its exit status. */
export async function runProgram(args: readonly string[]): Promise<number> {
  const output = new Output(logFormatIn(args));
  let status: number = EXIT.clean;
  const program = declareProgram(output, (result) => {
    status = result;
  });

  try {
    await program.parseAsync(withCommandFirst(args), { from: "user" });
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.clean : EXIT.usage;
    output.error(`this is a bug in Shamal; please report it.\n${error instanceof Error ? error.stack : error}`);
    return EXIT.unclean;
  }
}

/** The command, with every command below it. The one that runs gives `finish` its exit status. */
export function declareProgram(output: Output, finish: (status: number) => void): Command {
  const program = new Command("shamal")
    .description("Runs Apache Storm topologies, with spouts and bolts in any language and no JVM.")
    .version(packageVersion())
    .addHelpText("after", examples("init my-project --lang python", "run topology.yaml"))
    .configureOutput({ writeErr: (text) => output.say("error", text.trimEnd()) })
    .exitOverride();
  for (const declare of COMMANDS) declare(program, output, finish);
  return program;
}

/** Storm takes `-c` and `--config` before the command's name too, and has a long name of its own for `-c`. */
function withCommandFirst(args: readonly string[]): string[] {
  const words = args.map((word) => word.replace(/^--storm_config_opts\b/, "--conf"));
  let at = 0;
  while (/^(-c|--conf(ig)?(=|$))/.test(words[at] ?? "")) at += /^(-c|--conf(ig)?)$/.test(words[at] ?? "") ? 2 : 1;
  return [...words.slice(at, at + 1), ...words.slice(0, at), ...words.slice(at + 1)];
}

/** Read ahead of the other arguments, so that a mistake in those is reported in the format that was asked for. */
function logFormatIn(args: readonly string[]): LogFormat {
  const { values } = parseArgs({ args: [...args], options: { "log-format": { type: "string" } }, strict: false });
  return values["log-format"] === "json" ? "json" : "text";
}

function packageVersion(): string {
  return JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version;
}
