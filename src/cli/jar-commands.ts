// The commands that take or make a jar.
import { type Command, Option } from "commander";
import { parseMilliseconds, parseSeconds } from "./arguments.ts";
import { command, type Declaration, resources, topologyCommand, withLoadOptions, withRunOptions } from "./declare.ts";
import { withNimbusOption } from "./nimbus-commands.ts";

const FLUX = "org.apache.storm.flux.Flux";
/** `storm jar` and Flux take these. They concern Java, or are ignored by Flux itself. */
const IDLE_FLAGS = [
  "-r, --remote",
  "-n, --no-splash",
  "-z, --zookeeper <host:port>",
  "--jars <files>",
  "--artifacts <list>",
  "--artifactRepositories <list>",
  "--mavenLocalRepositoryDirectory <dir>",
  "--proxyUrl <url>",
  "--proxyUsername <name>",
  "--proxyPassword <password>",
  "--storm-server-classpath",
  "--java-debug <options>",
  "--local-zookeeper <host:port>",
];

const jar: Declaration = (program, output, finish) =>
  withNimbusOption(
    stormJarCommand(
      program,
      "jar",
      `jar app.jar ${FLUX} --resource /topology.yaml -c topology.debug=true`,
      "jar packaged.jar --nimbus nimbus.example.com",
    ),
    "submit it to this Nimbus, instead of running it here",
  )
    .summary("run a Storm jar on this machine")
    .description(
      "Takes the arguments of `storm jar`, and runs the topology here until it ends or Ctrl-C, or submits it.",
    )
    .action(async (file, words, flags) =>
      finish(await (await import("./jar.ts")).jarCommand(file, words, flags, output)),
    );

const local: Declaration = (program, output, finish) =>
  stormJarCommand(program, "local", `local --local-ttl 60 app.jar ${FLUX} topology.yaml`)
    .summary("run a Storm jar for a set time")
    .description("Takes the arguments of `storm local`, and runs the topology here for its time to live.")
    .option("--local-ttl <secs>", "drain and end after this long", parseSeconds, 20)
    .action(async (file, words, flags) =>
      finish(await (await import("./jar.ts")).jarCommand(file, words, flags, output)),
    );

const pack: Declaration = (program, output, finish) =>
  withPackageOptions(
    topologyCommand(program, "package", "package topology.ts -o app.jar", "package topology.yaml --vendor"),
  )
    .summary("make a jar that runs on Shamal and on Apache Storm")
    .description("Packs a topology with its resources, adapters and bundled TypeScript, and lists what went in.")
    .option("-o, --output <jar>", "the file to write (default: NAME.jar)")
    .action(async (file, flags) => finish(await (await import("./package.ts")).packageCommand(file, flags, output)));

const submit: Declaration = (program, output, finish) =>
  withNimbusOption(
    withPackageOptions(
      topologyCommand(
        program,
        "submit",
        "submit topology.yaml --nimbus nimbus.example.com",
        "submit app.jar -c topology.workers=4",
      ),
    ),
  )
    .summary("start a topology on a cluster of Shamal or Apache Storm")
    .description("Packages a topology, unless it is packaged already, and uploads and submits it to Nimbus.")
    .option("--name <name>", "its name on the cluster (default: its own)")
    .option("-i, --inactive", "leave its spouts inactive")
    .option("--replace", "on Shamal: drain a running topology of that name, and take its place")
    .action(async (file, flags) => finish(await (await import("./submit.ts")).submitCommand(file, flags, output)));

export const JAR_COMMANDS = [jar, local, pack, submit];

function withPackageOptions(declared: Command): Command {
  return declared
    .addOption(resources())
    .option("--vendor", "pack the Python and Ruby libraries too, for machines that are offline");
}

function stormJarCommand(program: Command, name: string, ...lines: string[]): Command {
  const declared = withRunOptions(withLoadOptions(command(program, name, ...lines)))
    .usage("[options] <jar> [class] [Flux's options] [topology.yaml]")
    .argument("<jar>", "a topology jar")
    .argument("[words...]", "the main class and its arguments; none for a jar that holds one topology")
    .option("-R, --resource", "the YAML and the filter file are inside the jar")
    .option("-d, --dry-run", "check and list the topology, without running it")
    .option("-i, --inactive", "start every component, but leave the spouts inactive")
    .option("-q, --no-detail", "do not list the topology")
    .option("-l, --local", "end after --sleep")
    .option("-s, --sleep <ms>", "with --local, how long to run", parseMilliseconds)
    // The user's own main class has flags of its own, which must not hide the news that it cannot run.
    .allowUnknownOption();
  for (const flags of IDLE_FLAGS) declared.addOption(new Option(flags).hideHelp());
  return declared;
}
