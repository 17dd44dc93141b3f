// The parts that commands' declarations share.
import { type Command, Option } from "commander";
import { LOG_LEVELS } from "../engine/log.ts";
import { LOG_FORMATS } from "../observe/log-format.ts";
import { parseConfigEntry, parseCount, parseFolder, parseOutputFolder, parseSeconds } from "./arguments.ts";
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
  return withLoadOptions(command(program, name, ...lines))
    .argument("<file>", "the topology: .yaml, .ts, .js, .jar, or streamparse's .py")
    .option("--environment <name>", "for streamparse: the environment of config.json to use");
}

export function withLoadOptions(declared: Command): Command {
  return declared
    .addOption(conf())
    .addOption(stormConfFile())
    .option("-f, --filter <file>", "fill placeholders in YAML from a Java properties file")
    .option("-e, --env-filter", "fill ENV- placeholders in YAML from the environment")
    .option("--topology <yaml>", "for a jar: the Flux file to read, in it or on disk")
    .addOption(logFormat());
}

export function withRunOptions(declared: Command): Command {
  return declared
    .addOption(resources())
    .option("--workers <n>", "spread the tasks over this many processes (default: topology.workers, or 1)", parseCount)
    .option("--state-dir <dir>", "keep state in this folder (default: .shamal/state/NAME)")
    .option("--duration <secs>", "drain and end after this long", parseSeconds)
    .option(
      "--exit-when-idle <secs>",
      "end once no spout has emitted and nothing is pending for this long",
      parseSeconds,
    )
    .option("--ui", "serve the web UI and metrics on ui.port (default: 8080)")
    .addOption(new Option("--stay", "keep the UI up after the run has ended, until Ctrl-C").implies({ ui: true }))
    .addOption(strict())
    .option("--use-adapters", "put Shamal's faster adapters in place of Storm's clients, and beneath pystorm")
    .option("--record <dir>", "keep each child's latest input there, for shamal replay", parseOutputFolder)
    .option("--debug <component>", "suspend that component's timeouts (repeatable)", (id, ids: string[] = []) => [
      ...ids,
      id,
    ])
    .addOption(logLevel());
}

export function resources(): Option {
  return new Option(
    "--resources <dir>",
    "the children's working directory (default: resources/ beside the file, else the file's folder)",
  ).argParser(parseFolder);
}

export function strict(): Option {
  return new Option("--strict", "stop at a child's first mistake that Storm would not survive");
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

export function logFormat(): Option {
  return new Option("--log-format <format>", "the form of stderr").choices(LOG_FORMATS).default("text");
}

export function stormConfFile(): Option {
  return new Option("--config <file>", "read this file in place of ~/.storm/storm.yaml");
}
