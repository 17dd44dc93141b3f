// The commands that change a running topology's state. Each returns the exit status.
import { NimbusError } from "../storm/nimbus/errors.ts";
import { withCurrentNames } from "../storm/storm-conf.ts";
import type { ConfigSpec } from "../topology/spec.ts";
import { encodeJson } from "../values/json-encode.ts";
import { EXIT } from "./exit-status.ts";
import type { Resources } from "./nimbus-arguments.ts";
import { type NimbusFlags, nimbusSession, printResult } from "./nimbus-session.ts";
import type { Output } from "./output.ts";

/** How this machine reaches Nimbus, which may not be how the topology's workers do. */
const CONNECTION_KEY = /^(nimbus|storm\.thrift)\./;

interface RebalanceFlags extends NimbusFlags {
  readonly waitTimeSecs?: number;
  readonly numWorkers?: number;
  readonly executor?: ReadonlyMap<string, number>;
  readonly resources?: Resources;
  readonly topologyConf?: ConfigSpec;
}

interface KillFlags extends NimbusFlags {
  readonly waitTimeSecs?: number;
  readonly ignoreErrors?: boolean;
}

export function activateCommand(name: string, flags: NimbusFlags, output: Output): Promise<number> {
  return nimbusSession(flags, output, async (nimbus) => {
    await nimbus.activate(name);
    return printResult(`Activated topology: ${name}`);
  });
}

export function deactivateCommand(name: string, flags: NimbusFlags, output: Output): Promise<number> {
  return nimbusSession(flags, output, async (nimbus) => {
    await nimbus.deactivate(name);
    return printResult(`Deactivated topology: ${name}`);
  });
}

export function rebalanceCommand(name: string, flags: RebalanceFlags, output: Output): Promise<number> {
  return nimbusSession(flags, output, async (nimbus) => {
    const changes = Object.entries(flags.conf ?? {}).filter(([key]) => !CONNECTION_KEY.test(key));
    const overrides = {
      ...withCurrentNames(flags.topologyConf ?? {}),
      ...withCurrentNames(Object.fromEntries(changes)),
    };
    await nimbus.rebalance(name, {
      wait_secs: flags.waitTimeSecs,
      num_workers: flags.numWorkers,
      num_executors: flags.executor,
      topology_resources_overrides: flags.resources,
      topology_conf_overrides: Object.keys(overrides).length > 0 ? encodeJson(overrides) : undefined,
    });
    return printResult(`Topology ${name} is rebalancing`);
  });
}

export function killCommand(names: readonly string[], flags: KillFlags, output: Output): Promise<number> {
  return nimbusSession(flags, output, async (nimbus) => {
    let status: number = EXIT.clean;
    for (const name of names) {
      try {
        await nimbus.kill(name, flags.waitTimeSecs);
        printResult(`Killed topology: ${name}`);
      } catch (error) {
        if (!(flags.ignoreErrors && error instanceof NimbusError)) throw error;
        output.error(error.message);
        status = EXIT.unclean;
      }
    }
    return status;
  });
}
