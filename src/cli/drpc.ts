import { drpcServerFor, drpcSettings } from "../cluster/drpc-daemon.ts";
import { untilAborted } from "../worker/signals.ts";
import { type DaemonFlags, runDaemon } from "./daemon.ts";
import type { Output } from "./output.ts";

export function drpcDaemonCommand(flags: DaemonFlags, output: Output): Promise<number> {
  return runDaemon(flags, output, async (config, log, signal) => {
    const settings = drpcSettings(config.reader);
    const server = drpcServerFor(config, log);
    try {
      const port = await server.serveWorkers(settings["drpc.invocations.port"]);
      log({ level: "info", message: `DRPC takes workers on port ${port}` });
      await server.serveThrift(settings["drpc.port"]);
      await server.serveHttp(settings["drpc.http.port"]);
      await untilAborted(signal);
    } finally {
      await server.close();
    }
  });
}
