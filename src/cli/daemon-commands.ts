// The commands that run a cluster's own processes.
import type { Command } from "commander";
import { command, conf, type Declaration, logFormat, logLevel, stormConfFile } from "./declare.ts";

export function daemonCommand(program: Command, name: string, ...lines: string[]): Command {
  return command(program, name, ...lines)
    .addOption(conf())
    .addOption(stormConfFile())
    .addOption(logLevel())
    .addOption(logFormat());
}

const nimbus: Declaration = (program, output, finish) =>
  daemonCommand(program, "nimbus", "nimbus --config /etc/shamal/storm.yaml")
    .summary("run a cluster's master, or a standby for it")
    .description(
      "Takes submissions and commands by Storm's Thrift API, and assigns workers. Topologies run on without it.",
    )
    .action(async (flags) => finish(await (await import("./nimbus.ts")).nimbusDaemonCommand(flags, output)));

const supervisor: Declaration = (program, output, finish) =>
  daemonCommand(program, "supervisor", "supervisor --config /etc/shamal/storm.yaml")
    .summary("run this machine's share of a cluster's workers")
    .description(
      "Starts, watches and restarts the workers that Nimbus assigns to this machine. " +
        "Ctrl-C stops them too; SIGTERM leaves them running, for the next supervisor to adopt.",
    )
    .action(async (flags) => finish(await (await import("./supervisor.ts")).supervisorCommand(flags, output)));

const devCluster: Declaration = (program, output, finish) =>
  daemonCommand(program, "dev-cluster", "dev-cluster", "dev-cluster -c nimbus.thrift.port=16627")
    .summary("run a whole cluster on this machine, with no ZooKeeper")
    .description("Runs Nimbus, a supervisor and a DRPC server, on Storm's default ports. Its topologies end with it.")
    .action(async (flags) => finish(await (await import("./dev-cluster.ts")).devClusterCommand(flags, output)));

const logviewer: Declaration = (program, output, finish) =>
  daemonCommand(program, "logviewer", "logviewer --config /etc/shamal/storm.yaml")
    .summary("serve the logs of this machine's workers")
    .description(
      "Serves the workers' logs in storm.log.dir on logviewer.port: to a browser, and to the UI when a worker is down.",
    )
    .action(async (flags) => finish(await (await import("./logviewer.ts")).logviewerCommand(flags, output)));

export const DAEMON_COMMANDS = [nimbus, supervisor, devCluster, logviewer];
