// The commands that let streamparse's `sparse` run with no JVM.
import { Argument } from "commander";
import { command, type Declaration, examples } from "./declare.ts";

export const STAND_INS = ["storm", "lein"] as const;

const standIns: Declaration = (program, output, finish) =>
  command(program, "stand-ins", "stand-ins .venv/bin")
    .summary("write a storm and a lein that run Shamal, for sparse run")
    .description("Writes the commands storm and lein into a folder. With that on PATH, sparse run needs no JVM.")
    .argument("<dir>", "the folder; a real storm or lein there is never overwritten")
    .action(async (folder) => finish((await import("./stand-ins/write.ts")).standInsCommand(folder, output)));

/** What those scripts run. */
const standIn: Declaration = (program, output, finish) =>
  program
    .command("stand-in", { hidden: true })
    .description("Answers as storm or lein would. The scripts that stand-ins writes run this.")
    .addHelpText("after", examples("stand-in storm -- version"))
    .addArgument(new Argument("<name>", "the command to stand in for").choices(STAND_INS))
    .argument("[words...]", "its arguments")
    .action(async (name, words) =>
      finish(
        name === "storm"
          ? await (await import("./stand-ins/storm.ts")).storm(words)
          : await (await import("./stand-ins/lein.ts")).lein(words, output),
      ),
    );

export const STAND_IN_COMMANDS = [standIns, standIn];
