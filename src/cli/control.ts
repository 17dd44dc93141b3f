// The commands that change a running topology's state. Each returns the exit status.

import { withoutConnectionKeys } from "../storm/nimbus/connection-keys.ts";
import { NimbusError } from "../storm/nimbus/errors.ts";
import type { LogLevelChanges } from "../storm/nimbus/service.ts";
import { withCurrentNames } from "../storm/storm-conf.ts";
import type { ConfigSpec } from "../topology/spec.ts";
import { encodeJson } from "../values/json-encode.ts";
import { EXIT } from "./exit-status.ts";
import type { Resources } from "./nimbus-arguments.ts";
import { type NimbusFlags, nimbusSession } from "./nimbus-session.ts";
import type { Output } from "./output.ts";
import { printResult } from "./print-result.ts";

interface LogLevelFlags extends NimbusFlags {
  readonly logSetting?: LogLevelChanges;
  readonly removeLogSetting?: LogLevelChanges;
}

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
    const overrides = {
      ...withCurrentNames(flags.topologyConf ?? {}),
      ...withCurrentNames(withoutConnectionKeys(flags.conf)),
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

export function setLogLevelCommand(name: string, flags: LogLevelFlags, output: Output): Promise<number> {
  const changes = new Map([...(flags.removeLogSetting ?? []), ...(flags.logSetting ?? [])]);
  if (changes.size === 0) {
    output.error('give -l LOGGER=LEVEL or -r LOGGER. See "shamal set_log_level --help".');
    return Promise.resolve(EXIT.usage);
  }
  return nimbusSession(flags, output, async (nimbus) => {
    await nimbus.setLogLevels(name, changes);
    return printResult(`Changed the log levels of topology: ${name}`);
  });
}
