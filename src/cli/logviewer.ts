import { serveLogviewer } from "../ui/logs/logviewer.ts";
import { LogviewerLinks } from "../ui/logs/logviewer-links.ts";
import { untilAborted } from "../worker/signals.ts";
import { type DaemonFlags, runDaemon } from "./daemon.ts";
import type { Output } from "./output.ts";

export function logviewerCommand(flags: DaemonFlags, output: Output): Promise<number> {
  return runDaemon(flags, output, async (config, log, signal) => {
    const server = await serveLogviewer(config, new LogviewerLinks(config.reader, config.access).port, log);
    log({ level: "info", message: `the logviewer serves ${config.logDir} at ${server.url}` });
    await untilAborted(signal);
    await server.close();
  });
}
