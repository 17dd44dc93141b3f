// The commands that see into a running topology.
import { type Command, InvalidArgumentError, Option } from "commander";
import { LOG_LEVELS } from "../engine/log.ts";
import { parseCount } from "./arguments.ts";
import { daemonCommand } from "./daemon-commands.ts";
import type { Declaration } from "./declare.ts";
import { nimbusCommand, withNimbusOption } from "./nimbus-commands.ts";

const MAX_TAP_RATE = 1000;

/** A command on a topology that runs on a cluster, or in a `shamal run --ui`. */
function viewsCommand(program: Command, name: string, ...lines: string[]): Command {
  return nimbusCommand(program, name, ...lines)
    .argument("<name>", "the topology's name")
    .addOption(
      new Option("--ui <url>", "ask through the UI at this address, instead of Nimbus and the workers")
        .argParser(parseUrl)
        .conflicts("nimbus"),
    )
    .option("--json", "print JSON");
}

function parseUrl(text: string): string {
  const url = text.includes("://") ? text : `http://${text}`;
  if (/^https?:/.test(url) && URL.canParse(url)) return new URL(url.replace(/#.*/, "")).href;
  throw new InvalidArgumentError("It must be an address such as http://localhost:8080.");
}

function parseRate(text: string): number {
  if (parseCount(text) <= MAX_TAP_RATE) return parseCount(text);
  throw new InvalidArgumentError(`It must be at most ${MAX_TAP_RATE}.`);
}

function parseLines(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 0 or more.");
}

const ui: Declaration = (program, output, finish) =>
  withNimbusOption(daemonCommand(program, "ui", "ui", "ui --config /etc/shamal/storm.yaml -c ui.port=9090"))
    .summary("serve a cluster's web UI")
    .description("Serves the web UI, Storm's REST routes and Prometheus metrics, on ui.port.")
    .option("--print-token", "print what browsers and clients on other machines sign in with, and exit")
    .action(async (flags) => finish(await (await import("./ui.ts")).uiCommand(flags, output)));

const tap: Declaration = (program, output, finish) =>
  viewsCommand(program, "tap", "tap word-count split", "tap logs parse:errors --json -n 100")
    .summary("show a sample of a component's live tuples")
    .description("Prints some of the tuples that a component emits; or, if it has no outputs, that it takes.")
    .argument("<component[:stream]>", "the component, and one of its streams")
    .option("--rate <n>", "the most tuples in a second", parseRate, 10)
    .option("-n, --count <n>", "end after this many", parseCount)
    .action(async (name, source, flags) =>
      finish(await (await import("./tap.ts")).tapCommand(name, source, flags, output)),
    );

const trace: Declaration = (program, output, finish) =>
  viewsCommand(program, "trace", "trace word-count", "trace word-count 5f3a9c", "trace word-count --failed")
    .summary("follow tuples through a topology, or see why they fail")
    .description(
      "Lists the sampled tuples, or prints the tree of one. With --failed, names the task behind each failure.",
    )
    .argument("[trace]", "the id of a trace, or its start")
    .option("--failed", "list the tuples that failed or timed out, sampled or not")
    .addOption(new Option("--message-id <id>", "only the failures of this message").implies({ failed: true }))
    .option("-n, --count <n>", "how many to list", parseCount, 20)
    .action(async (name, id, flags) =>
      finish(await (await import("./trace.ts")).traceCommand(name, id, flags, output)),
    );

const logs: Declaration = (program, output, finish) =>
  viewsCommand(program, "logs", "logs word-count -f --component split", "logs word-count --level error -n 20")
    .summary("show or follow a topology's logs")
    .description("Prints the latest log records of all a topology's workers, merged by time.")
    .option("-f, --follow", "go on printing new records, until Ctrl-C")
    .option("-n, --lines <n>", "how many of the latest records to start with", parseLines, 100)
    .option("--component <id>", "only this component's")
    .option("--task <id>", "only this task's", parseCount)
    .addOption(new Option("--level <level>", "the least level").choices(LOG_LEVELS))
    .option("--search <text>", "only those whose message holds this text, in any letter case")
    .action(async (name, flags) => finish(await (await import("./logs.ts")).logsCommand(name, flags, output)));

export const UI_COMMANDS = [ui, tap, trace, logs];
