// Each command's arguments and help. Its code is imported only when it runs, since start-up time counts.

import { Option } from "commander";
import { LINE_FORMATS } from "../topology/spec.ts";
import { parseCount, parseFolder, parseNames, parseSeconds } from "./arguments.ts";
import { DAEMON_COMMANDS } from "./daemon-commands.ts";
import { command, conf, type Declaration, soloCommand, strict, topologyCommand, withRunOptions } from "./declare.ts";
import { DRPC_COMMANDS } from "./drpc-commands.ts";
import { JAR_COMMANDS } from "./jar-commands.ts";
import { NIMBUS_COMMANDS } from "./nimbus-commands.ts";
import { STAND_IN_COMMANDS } from "./stand-in-commands.ts";
import { STATE_COMMAND } from "./state-commands.ts";
import { UI_COMMANDS } from "./ui-commands.ts";

export const LANGUAGES = ["python", "ruby", "shell", "typescript"] as const;

const run: Declaration = (program, output, finish) =>
  withRunOptions(
    topologyCommand(program, "run", "run topology.ts", "run topology.yaml --watch -c topology.max.spout.pending=500"),
  )
    .summary("run a topology on this machine")
    .description("Runs a topology until every spout has finished. Ctrl-C drains it; a second one exits at once.")
    .option("--watch", "swap a component's children when its code is saved")
    .action(async (file, flags) => finish(await (await import("./run.ts")).runCommand(file, flags, output)));

const validate: Declaration = (program, output, finish) =>
  topologyCommand(program, "validate", "validate word-count.yaml --filter dev.properties")
    .summary("check a topology without running it")
    .description("Lists every problem of a topology, with its file and line. No component is started.")
    .action(async (file, flags) => finish(await (await import("./validate.ts")).validateCommand(file, flags, output)));

const graph: Declaration = (program, output, finish) =>
  topologyCommand(program, "graph", "graph topology.yaml > topology.mmd")
    .summary("draw a topology")
    .description("Prints a topology as a Mermaid flowchart.")
    .action(async (file, flags) => finish(await (await import("./graph.ts")).graphCommand(file, flags, output)));

const migrate: Declaration = (program, output, finish) =>
  command(program, "migrate", "migrate flux.yaml > topology.yaml", "migrate app.jar --out app")
    .summary("turn a Flux topology into the short form")
    .description(
      "Prints a Flux topology as short-form YAML, with a TODO comment wherever a Java class needs replacing.",
    )
    .argument("<file>", "a Flux file, or a jar that holds one")
    .option("--out <dir>", "write topology.yaml and the resources folder there; no file is overwritten")
    .option("-f, --filter <file>", "fill placeholders from a Java properties file, instead of keeping them")
    .option("-e, --env-filter", "fill ENV- placeholders from the environment, instead of keeping them")
    .option("--topology <yaml>", "for a jar: the Flux file to read, in it or on disk")
    .action(async (file, flags) => finish(await (await import("./migrate.ts")).migrateCommand(file, flags, output)));

const init: Declaration = (program, output, finish) =>
  command(program, "init", "init my-project --lang python")
    .summary("make a new project")
    .description("Makes a project with a topology that runs, and a test.")
    .argument("<dir>", "its folder; no file there is overwritten")
    .addOption(
      new Option("--lang <language>", "the language of its components").choices(LANGUAGES).default("typescript"),
    )
    .action(async (folder, flags) => finish((await import("./init.ts")).initCommand(folder, flags, output)));

const feed: Declaration = (program, output, finish) =>
  soloCommand(program, "feed", "feed --input lines.txt -- python3 split.py", "feed --spout --count 5 -- ruby source.rb")
    .summary("try one bolt or spout, with no topology")
    .description(
      "Runs one bolt on tuples from stdin or a file, or pulls from one spout. Prints what it emits and acks.",
    )
    .usage("[options] -- <command...>")
    .argument("<command...>", "the program and its arguments")
    .option("-i, --input <file>", "read the tuples from this file instead of stdin")
    .addOption(
      new Option(
        "--format <format>",
        "the input's lines (default: json for .json, .jsonl and .ndjson, else text)",
      ).choices(LINE_FORMATS),
    )
    .option("--fields <a,b>", "the input's field names (default: line, or the first JSON line's keys)", parseNames)
    .option("--outputs <a,b>", "the field names that the child is told it emits", parseNames)
    .addOption(
      new Option("--spout", "the command is a spout; each of its tuples is acked").conflicts([
        "input",
        "format",
        "fields",
      ]),
    )
    .addOption(
      new Option("-n, --count <n>", "stop a spout after this many tuples")
        .argParser(parseCount)
        .implies({ spout: true }),
    )
    .addOption(conf())
    .option("--debug", "suspend its timeouts")
    .addOption(strict())
    .action(async (words, flags) => finish(await (await import("./feed.ts")).feedCommand(words, flags, output)));

const replay: Declaration = (program, output, finish) =>
  soloCommand(
    program,
    "replay",
    "replay recordings/split-3.1.jsonl",
    "replay recordings/split-3.1.jsonl -- node --inspect-brk split.js",
  )
    .summary("feed a recorded input to its script alone")
    .description("Runs the command that a recording names on the input in it, with no timeouts.")
    .usage("[options] <file> [-- <command...>]")
    .argument("<file>", "a file that run --record wrote")
    .argument("[command...]", "a command to run instead, such as the same under a debugger")
    .option("--resources <dir>", "the working directory (default: the recorded one, if it exists here)", parseFolder)
    .action(async (file, words, flags) =>
      finish(await (await import("./replay.ts")).replayCommand(file, words, flags, output)),
    );

const serve: Declaration = (program, output, finish) =>
  command(program, "serve", "serve parts.ts --export split")
    .summary("run a TypeScript spout or bolt as a multilang child")
    .description("Speaks multilang on stdin and stdout for one TypeScript component. A host such as Storm starts it.")
    .argument("<file>", "the module: .ts or .js")
    .option("--export <name>", "the export that defines the component", "default")
    .action(async (file, flags) => finish(await (await import("./serve.ts")).serveCommand(file, flags, output)));

const conformance: Declaration = (program, output, finish) =>
  command(program, "conformance", "conformance --only handshake -- python3 component.py")
    .summary("check an adapter against the multilang protocol")
    .description("Plays the host against a command that implements the test components of docs/conformance.md.")
    .usage("[options] -- <command...>")
    .argument("<command...>", "the program and its arguments")
    .option("--only <name>", "play one scenario or group (repeatable)", (name, all: string[] = []) => [...all, name])
    .option("--junit <file>", "also write the results as JUnit XML")
    .option("--timeout <secs>", "how long the child has for each message", parseSeconds, 10)
    .action(async (words, flags) =>
      finish(await (await import("./conformance.ts")).conformanceCommand(words, flags, output)),
    );

export const COMMANDS = [
  init,
  run,
  validate,
  graph,
  migrate,
  feed,
  replay,
  serve,
  conformance,
  STATE_COMMAND,
  ...JAR_COMMANDS,
  ...NIMBUS_COMMANDS,
  ...DAEMON_COMMANDS,
  ...UI_COMMANDS,
  ...DRPC_COMMANDS,
  ...STAND_IN_COMMANDS,
];
