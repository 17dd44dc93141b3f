// `shamal state`, with its three commands.
import type { Command } from "commander";
import { command, type Declaration, examples } from "./declare.ts";

const load = () => import("./state.ts");

function below(state: Command, name: string, ...lines: string[]): Command {
  return state
    .command(name)
    .addHelpText("after", examples(...lines))
    .showHelpAfterError(`See "shamal state ${name} --help".`)
    .option("--state-dir <dir>", "the state folder (default: the topology's, in .shamal/state)");
}

export const STATE_COMMAND: Declaration = (program, output, finish) => {
  const state = command(program, "state", "state list", "state dump word-count > counts.jsonl")
    .summary("list, dump and restore stored state")
    .description("Works on the state folders of this machine. Only restore needs the topology to be stopped.");
  below(state, "list", "state list", "state list --state-dir storm-local/state")
    .description("Shows how many keys each component has.")
    .action(async (flags) => finish(await (await load()).listState(flags, output)));
  below(state, "dump", "state dump word-count > counts.jsonl", "state dump --component count --state-dir state")
    .description("Prints a topology's state as it was at one moment: a header, then a line of JSON for each key.")
    .argument("[topology]", "its name; needed if there are several")
    .option("--component <id>", "only this component's")
    .action(async (topology, flags) => finish(await (await load()).dumpState(topology, flags, output)));
  below(state, "restore", "state restore counts.jsonl", "state restore counts.jsonl --as word-count-2")
    .description("Stores what a dump holds: all of it or, after any error, none.")
    .argument("[file]", "the dump (default: stdin)")
    .option("--as <topology>", "store it under this name")
    .option("--replace", "discard what the dump's components have stored")
    .action(async (file, flags) => finish(await (await load()).restoreState(file, flags, output)));
};
