import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { Command, CommanderError, Option } from "commander";
import { LOG_LEVELS } from "../engine/log.ts";
import { LOG_FORMATS, type LogFormat } from "../observe/log-format.ts";
import { parseConfigEntry, parseFolder, parseSeconds } from "./arguments.ts";
import { EXIT } from "./exit-status.ts";
import type { LoadFlags } from "./load.ts";
import { Output } from "./output.ts";
import type { RunFlags } from "./run.ts";

const RUN_EXAMPLES = [
  "shamal run topology.ts",
  "shamal run word-count.yaml -c topology.max.spout.pending=500 --duration 60",
];
const VALIDATE_EXAMPLES = ["shamal validate word-count.yaml --filter dev.properties"];

/** Runs the command that `args` name, and returns its exit status. */
export async function runProgram(args: readonly string[]): Promise<number> {
  const output = new Output(logFormatIn(args));
  let status: number = EXIT.clean;
  const program = new Command("shamal")
    .description("Runs Apache Storm topologies, with spouts and bolts in any language and no JVM.")
    .version(packageVersion())
    .addHelpText("after", examples([...RUN_EXAMPLES, ...VALIDATE_EXAMPLES]))
    .configureOutput({ writeErr: (text) => output.say("error", text.trimEnd()) })
    .exitOverride();

  topologyCommand(program, "run", RUN_EXAMPLES)
    .summary("run a topology on this machine")
    .description("Runs a topology until every spout has finished. Ctrl-C drains it; a second one exits at once.")
    .option(
      "--resources <dir>",
      "the children's working directory (default: resources/ beside the file, else the file's folder)",
      parseFolder,
    )
    .option("--duration <secs>", "drain and end after this long", parseSeconds)
    .option(
      "--exit-when-idle <secs>",
      "end once no spout has emitted and nothing is pending for this long",
      parseSeconds,
    )
    .option("--strict", "stop at a child's first mistake that Storm would not survive")
    .addOption(new Option("--log-level <level>", "the least level that is logged").choices(LOG_LEVELS).default("info"))
    .action(async (file: string, flags: RunFlags) => {
      const { runCommand } = await import("./run.ts");
      status = await runCommand(file, flags, output);
    });

  topologyCommand(program, "validate", VALIDATE_EXAMPLES)
    .summary("check a topology without running it")
    .description("Lists every problem of a topology, with its file and line. No component is started.")
    .action(async (file: string, flags: LoadFlags) => {
      const { validateCommand } = await import("./validate.ts");
      status = await validateCommand(file, flags, output);
    });

  try {
    await program.parseAsync(args, { from: "user" });
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.clean : EXIT.usage;
    output.error(`this is a bug in Shamal; please report it.\n${error instanceof Error ? error.stack : error}`);
    return EXIT.unclean;
  }
}

function topologyCommand(program: Command, name: string, lines: readonly string[]): Command {
  return program
    .command(name)
    .argument("<file>", "the topology: .yaml, .ts or .js")
    .option(
      "-c, --config <key=value>",
      "set a config key; the value is JSON, or else text (repeatable)",
      parseConfigEntry,
    )
    .option("-f, --filter <file>", "fill placeholders in YAML from a Java properties file")
    .option("-e, --env-filter", "fill ENV- placeholders in YAML from the environment")
    .addOption(new Option("--log-format <format>", "the form of stderr").choices(LOG_FORMATS).default("text"))
    .addHelpText("after", examples(lines))
    .showHelpAfterError(`See "shamal ${name} --help".`);
}

function examples(lines: readonly string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

/** Read ahead of the other arguments, so that a mistake in those is reported in the format that was asked for. */
function logFormatIn(args: readonly string[]): LogFormat {
  const { values } = parseArgs({ args: [...args], options: { "log-format": { type: "string" } }, strict: false });
  return values["log-format"] === "json" ? "json" : "text";
}

function packageVersion(): string {
  return JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version;
}
