import { daemonCommand } from "./daemon-commands.ts";
import { command, conf, type Declaration, stormConfFile } from "./declare.ts";

const drpc: Declaration = (program, output, finish) =>
  daemonCommand(program, "drpc", "drpc --config /etc/shamal/storm.yaml")
    .summary("run a cluster's DRPC server")
    .description(
      "Takes calls by HTTP and by Storm's Thrift API, and hands each to a topology that serves its function.",
    )
    .action(async (flags) => finish(await (await import("./drpc.ts")).drpcDaemonCommand(flags, output)));

const drpcClient: Declaration = (program, output, finish) =>
  command(program, "drpc-client", "drpc-client -f count cat dog", "drpc-client count cat reach example.com/blog/1")
    .summary("call DRPC functions")
    .description(
      'Makes each call in turn, and prints it as FUNCTION "ARGUMENT" => "RESULT". It stops at one that fails.',
    )
    .argument("[words...]", "pairs of a function and its argument; with -f, arguments alone")
    .option("-f, --function <name>", "call this function with each word")
    .option("--server <host[:port]>", "the server's address (default: drpc.servers and drpc.port, else 127.0.0.1:3772)")
    .option("--print-token", "print the bearer token that HTTP clients on other machines need")
    .addOption(conf())
    .addOption(stormConfFile())
    .action(async (words, flags) =>
      finish(await (await import("./drpc-client.ts")).drpcClientCommand(words, flags, output)),
    );

export const DRPC_COMMANDS = [drpc, drpcClient];
