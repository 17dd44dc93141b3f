// The commands that talk to a cluster's Nimbus, with the flags that Storm's have.
import { type Command, Option } from "commander";
import { parseFolder, parseSeconds } from "./arguments.ts";
import { command, conf, type Declaration, stormConfFile } from "./declare.ts";
import {
  parseExecutors,
  parseLogLevel,
  parseLogReset,
  parseOverrides,
  parseResources,
  parseWait,
  parseWorkers,
} from "./nimbus-arguments.ts";

const NAME = "the topology's name";
const WAIT = "how long its spouts are stopped first (default: its message timeout)";

/** Adds `--nimbus` to a command that has `-c` and `--config`. */
export function withNimbusOption(
  declared: Command,
  help = "Nimbus's address (default: nimbus.seeds, else localhost:6627)",
): Command {
  return declared.option("--nimbus <host[:port]>", help);
}

export function nimbusCommand(program: Command, name: string, ...lines: string[]): Command {
  return withNimbusOption(command(program, name, ...lines))
    .addOption(conf())
    .addOption(stormConfFile());
}

const list: Declaration = (program, output, finish) =>
  nimbusCommand(program, "list", "list --nimbus nimbus.example.com")
    .summary("list a cluster's topologies")
    .description("Prints each topology of a cluster, with its status, size and uptime.")
    .action(async (flags) => finish(await (await import("./list.ts")).listCommand(flags, output)));

const activate: Declaration = (program, output, finish) =>
  nimbusCommand(program, "activate", "activate word-count")
    .summary("start a topology's spouts")
    .description("Starts the spouts of an inactive topology on a cluster.")
    .argument("<name>", NAME)
    .action(async (name, flags) => finish(await (await import("./control.ts")).activateCommand(name, flags, output)));

const deactivate: Declaration = (program, output, finish) =>
  nimbusCommand(program, "deactivate", "deactivate word-count")
    .summary("stop a topology's spouts")
    .description("Stops the spouts of a topology on a cluster. Its bolts keep running.")
    .argument("<name>", NAME)
    .action(async (name, flags) => finish(await (await import("./control.ts")).deactivateCommand(name, flags, output)));

const rebalance: Declaration = (program, output, finish) =>
  nimbusCommand(program, "rebalance", "rebalance word-count -w 10 -n 4 -e split=8")
    .summary("spread a topology over the cluster anew")
    .description("Stops a topology's spouts, waits, and places its tasks again. The number of tasks never changes.")
    .argument("<name>", NAME)
    .option("-w, --wait-time-secs <secs>", WAIT, parseWait)
    .option("-n, --num-workers <count>", "its new number of workers", parseWorkers)
    .option("-e, --executor <component=count>", "a component's new number of executors (repeatable)", parseExecutors)
    .option("-r, --resources <json>", "new resource requests, by component", parseResources)
    .option("-t, --topology-conf <json>", "config keys to change; -c is laid over them", parseOverrides)
    .action(async (name, flags) => finish(await (await import("./control.ts")).rebalanceCommand(name, flags, output)));

const kill: Declaration = (program, output, finish) =>
  nimbusCommand(program, "kill", "kill word-count -w 0")
    .summary("end topologies on a cluster")
    .description(
      "Ends topologies on a cluster, and returns at once. Nimbus stops each topology's spouts, waits, and then ends its workers.",
    )
    .argument("<name...>", "the topologies' names")
    .option("-w, --wait-time-secs <secs>", WAIT, parseWait)
    .option("-i, --ignore-errors", "go on to the other names after a failure")
    .action(async (names, flags) => finish(await (await import("./control.ts")).killCommand(names, flags, output)));

const getErrors: Declaration = (program, output, finish) =>
  nimbusCommand(program, "get-errors", "get-errors word-count")
    .summary("show a topology's latest errors")
    .description("Prints the latest error of each component of a topology on a cluster, as one line of JSON.")
    .argument("<name>", NAME)
    .action(async (name, flags) =>
      finish(await (await import("./get-errors.ts")).getErrorsCommand(name, flags, output)),
    );

const monitor: Declaration = (program, output, finish) =>
  nimbusCommand(program, "monitor", "monitor word-count -m split -i 2")
    .summary("follow a component's throughput")
    .description("Prints how many tuples a component of a topology on a cluster sends in each interval, until Ctrl-C.")
    .argument("<name>", NAME)
    .option("-m, --component <id>", "the component (without it, they are listed)")
    .option("-s, --stream <id>", "its stream", "default")
    .option("-i, --interval <secs>", "the time between lines", parseSeconds, 4)
    .addOption(
      new Option("-w, --watch <count>", "what to count").choices(["emitted", "transferred"]).default("emitted"),
    )
    .action(async (name, flags) => finish(await (await import("./monitor.ts")).monitorCommand(name, flags, output)));

const setLogLevel: Declaration = (program, output, finish) =>
  nimbusCommand(program, "set_log_level", "set_log_level word-count -l split=DEBUG:60 -r ROOT")
    .summary("change a running topology's log levels")
    .description(
      "Sets or takes back the levels of loggers. A logger is ROOT, or on Shamal a component's id, or on Apache Storm a Java logger's name.",
    )
    .argument("<name>", NAME)
    .option(
      "-l, --log-setting <logger=LEVEL[:secs]>",
      "set a level, for so long or until changed (repeatable)",
      parseLogLevel,
    )
    .option("-r, --remove-log-setting <logger>", "take a level back (repeatable)", parseLogReset)
    .action(async (name, flags) =>
      finish(await (await import("./control.ts")).setLogLevelCommand(name, flags, output)),
    );

const shell: Declaration = (program, output, finish) =>
  nimbusCommand(program, "shell", "shell resources python3 submit.py", "shell resources -- python3 -u submit.py")
    .summary("upload a folder, for a program that submits by Thrift")
    .description(
      "Uploads a folder as a jar. Then runs the command with three more arguments: Nimbus's host and port, and the jar's location there.",
    )
    .argument("<dir>", "the folder; workers unpack only one named resources", parseFolder)
    .argument("<command...>", "the program and its arguments; put -- before it if any begins with a dash")
    .action(async (folder, words, flags) =>
      finish(await (await import("./shell.ts")).shellCommand(folder, words, flags, output)),
    );

export const NIMBUS_COMMANDS = [list, activate, deactivate, rebalance, kill, getErrors, monitor, setLogLevel, shell];
