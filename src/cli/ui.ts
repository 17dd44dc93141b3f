import process from "node:process";
import { nimbusSettings } from "../storm/nimbus/settings.ts";
import { secureContextOf } from "../storm/nimbus/tls.ts";
import { tokenOf } from "../ui/http/access.ts";
import { serveUi, uiPortOf } from "../ui/http/server.ts";
import { Monitor } from "../ui/monitor/monitor.ts";
import { ClusterSite } from "../ui/sites/cluster-site.ts";
import { viewsOf } from "../ui/viewer/viewer.ts";
import { untilAborted } from "../worker/signals.ts";
import { type DaemonFlags, runDaemon } from "./daemon.ts";
import type { Output } from "./output.ts";

export interface UiFlags extends DaemonFlags {
  readonly nimbus?: string;
  readonly printToken?: boolean;
}

/** `shamal ui`. It starts whether Nimbus is up or not, since its pages are where one looks for that. */
export function uiCommand(flags: UiFlags, output: Output): Promise<number> {
  return runDaemon(flags, output, async ({ reader, bind, access }, log, signal) => {
    if (flags.printToken) {
      const secret = access.secret ?? reader.refuse("shamal.secret.file", NO_SECRET);
      return void process.stdout.write(`${tokenOf(secret)}\n`);
    }
    const options = { nimbus: flags.nimbus, config: reader.config, access, signal };
    // A mistake in these is told now, and not by the first page.
    nimbusSettings(options.config, options.nimbus);
    secureContextOf(access);
    const port = uiPortOf(reader);
    const site = new ClusterSite(options);
    const readings = new Monitor(site);
    const served = await serveUi({ bind, port, access, log, site, readings, views: viewsOf(site, readings) });
    log({ level: "info", message: `the UI is at ${served.url}` });
    const stopWatching = readings.watch((record) => signal.aborted || log(record));
    await untilAborted(signal);
    stopWatching();
    site.close();
    await served.close();
  });
}

const NO_SECRET = "there is no secret, and so no token. Set SHAMAL_SECRET or shamal.secret.file.";
