// The parts that commands' declarations share.
import { type Command, Option } from "commander";
import { LOG_LEVELS } from "../engine/log.ts";
import { LOG_FORMATS } from "../observe/log-format.ts";
import { parseConfigEntry } from "./arguments.ts";
import type { Output } from "./output.ts";

/** Adds a command to the program. Its action ends by giving `finish` the exit status. */
export type Declaration = (program: Command, output: Output, finish: (status: number) => void) => void;

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  shamal ${line}`).join("\n")}`;
}

export function command(program: Command, name: string, ...lines: string[]): Command {
  return program
    .command(name)
    .addHelpText("after", examples(...lines))
    .showHelpAfterError(`See "shamal ${name} --help".`);
}

export function topologyCommand(program: Command, name: string, ...lines: string[]): Command {
  return command(program, name, ...lines)
    .argument("<file>", "the topology: .yaml, .ts or .js")
    .addOption(conf())
    .addOption(stormConfFile())
    .option("-f, --filter <file>", "fill placeholders in YAML from a Java properties file")
    .option("-e, --env-filter", "fill ENV- placeholders in YAML from the environment")
    .addOption(new Option("--log-format <format>", "the form of stderr").choices(LOG_FORMATS).default("text"));
}

export function soloCommand(program: Command, name: string, ...lines: string[]): Command {
  return command(program, name, ...lines)
    .option("--json", "print each event as a line of JSON")
    .addOption(logLevel());
}

export function conf(): Option {
  return new Option(
    "-c, --conf <key=value>",
    "set a config key; the value is JSON, or else text (repeatable)",
  ).argParser(parseConfigEntry);
}

export function logLevel(): Option {
  return new Option("--log-level <level>", "the least level that is logged").choices(LOG_LEVELS).default("info");
}

export function stormConfFile(): Option {
  return new Option("--config <file>", "read this file in place of ~/.storm/storm.yaml");
}
