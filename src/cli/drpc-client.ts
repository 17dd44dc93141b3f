import { ConfigReader } from "../cluster/config-reader.ts";
import { drpcSettings } from "../cluster/drpc-daemon.ts";
import { connectionOf } from "../deploy/connection.ts";
import { drpcClient } from "../drpc/client.ts";
import { tokenOf } from "../drpc/http-routes.ts";
import { secureContextOf } from "../storm/nimbus/tls.ts";
import { overlaid } from "../storm/storm-conf.ts";
import { addressOf, formatAddress } from "../thrift/address.ts";
import { describe } from "../topology/describe.ts";
import { refuse } from "../topology/problem.ts";
import type { ConfigSpec } from "../topology/spec.ts";
import { EXIT } from "./exit-status.ts";
import type { Output } from "./output.ts";
import { printResult } from "./print-result.ts";
import { reportFailure } from "./report-failure.ts";
import { readStormYaml } from "./storm-yaml.ts";

/** Lets the server's timeout, which says more, come first. */
const TIMEOUT_MARGIN_SECS = 10;

export interface DrpcClientFlags {
  readonly function?: string;
  readonly server?: string;
  readonly printToken?: boolean;
  readonly conf?: ConfigSpec;
  readonly config?: string;
}

/** `shamal drpc-client`. Returns the exit status. */
export async function drpcClientCommand(words: string[], flags: DrpcClientFlags, output: Output): Promise<number> {
  const calls = callsOf(words, flags.function);
  if (!calls && !flags.printToken) {
    const found =
      words.length === 0 ? "nothing is given to call" : `${describe(words.at(-1))} has no argument after it`;
    output.error(`${found}. Give pairs of FUNCTION ARGUMENT, or -f FUNCTION and its arguments.`);
    return EXIT.usage;
  }
  try {
    const base = await readStormYaml(flags.config, output);
    const { access = {} } = connectionOf(base, flags.conf);
    if (flags.printToken) {
      return printResult(
        tokenOf(access.secret ?? refuse("there is no secret. Set SHAMAL_SECRET or shamal.secret.file.", undefined)),
      );
    }
    const settings = drpcSettings(new ConfigReader(overlaid(base, flags.conf)));
    const servers = flags.server === undefined ? (settings["drpc.servers"] ?? []) : [flags.server];
    // Says what is wrong with the files.
    secureContextOf(access);
    const client = drpcClient({
      ...access,
      servers: (servers.length > 0 ? servers : ["127.0.0.1"]).map((server) => withPort(server, settings["drpc.port"])),
      timeoutMs: 1000 * (settings["drpc.request.timeout.secs"] + TIMEOUT_MARGIN_SECS),
      maxArgsBytes: settings["drpc.max_buffer_size"],
    });
    for (const [name, args] of calls ?? []) printResult(`${name} "${args}" => "${await client.execute(name, args)}"`);
    return EXIT.clean;
  } catch (error) {
    return reportFailure(error, output);
  }
}

function callsOf(words: readonly string[], name: string | undefined): [string, string][] | undefined {
  if (name !== undefined) return (words.length > 0 ? words : [""]).map((args) => [name, args]);
  if (words.length === 0 || words.length % 2 === 1) return undefined;
  return words.flatMap((word, at) => (at % 2 === 0 ? [[word, words[at + 1] as string]] : []));
}

function withPort(server: string, port: number): string {
  const address = addressOf(server, port);
  if (address) return formatAddress(address);
  return refuse(
    `${describe(server)}, with drpc.port ${port}, is no address of a DRPC server. Write HOST or HOST:PORT.`,
    undefined,
  );
}
