import { ConfigReader } from "../cluster/config-reader.ts";
import { StartError } from "../engine/errors.ts";
import { LOG_LEVELS, type LogRecord, type LogSink } from "../engine/log.ts";
import type { RunSummary } from "../engine/summary.ts";
import type { Onlooker, RunWindow } from "../local/run-window.ts";
import { namesLoopback } from "../thrift/address.ts";
import type { LogLevel } from "../topology/component.ts";
import { settingsOf } from "../topology/settings.ts";
import type { TopologySpec } from "../topology/spec.ts";
import { secretInEnvironment } from "../transport/access.ts";
import { untilAborted } from "../worker/signals.ts";
import { serveUi, uiPortOf } from "./http/server.ts";
import { listRun } from "./local-runs.ts";
import { Monitor } from "./monitor/monitor.ts";
import { LocalSite } from "./sites/local-site.ts";
import { viewsOf } from "./viewer/viewer.ts";

export interface RunUiOptions {
  readonly log: LogSink;
  /** The least level that the UI keeps. */
  readonly level: LogLevel;
  /** Says what no log level may hide. */
  say(text: string): void;
  /** If given, the UI outlasts the run until this is aborted. */
  readonly stayUntil?: AbortSignal | undefined;
  /** Called as the stay begins, so that how the run ended need not wait for its end. */
  onStay(summary: RunSummary): void;
}

/** The UI of `shamal run`. */
export class RunUi implements Onlooker {
  readonly #spec: TopologySpec;
  readonly #options: RunUiOptions;
  readonly #undo: (() => void | Promise<void>)[] = [];
  #site: LocalSite | undefined;
  #url: string | undefined;

  constructor(spec: TopologySpec, options: RunUiOptions) {
    this.#spec = spec;
    this.#options = options;
  }

  async begin(window: RunWindow): Promise<void> {
    const { log, say } = this.#options;
    const settings = settingsOf(this.#spec.config);
    const [bind, secret] = [settings["shamal.ui.bind"], secretInEnvironment()];
    if (!namesLoopback(bind) && secret === undefined && !settings["shamal.ui.open"]) {
      throw new StartError(
        `shamal.ui.bind is ${bind}, so whoever reaches this machine could read its tuples and stop the run. ` +
          'Set SHAMAL_SECRET, or accept that with "shamal.ui.open: true".',
      );
    }
    const port = uiPortOf(new ConfigReader({ config: this.#spec.config, locations: new Map() }));
    const site = new LocalSite(this.#spec, window);
    const readings = new Monitor(site);
    const views = viewsOf(site, readings);
    const served = await serveUi({ bind, port, access: { secret }, log, site, readings, views });
    [this.#site, this.#url] = [site, served.url];
    this.#undo.push(readings.watch(log), () => served.close());
    try {
      this.#undo.push(listRun(this.#spec.name, `http://127.0.0.1:${served.port}`));
    } catch (error) {
      log({ level: "warn", message: `tap, trace and logs will need --ui ${served.url}: ${(error as Error).message}` });
    }
    say(`the UI is at ${served.url}`);
  }

  readonly hear = (record: LogRecord): void => {
    if (LOG_LEVELS.indexOf(record.level) >= LOG_LEVELS.indexOf(this.#options.level)) this.#site?.hear(record);
  };

  async end(summary: RunSummary | undefined): Promise<void> {
    const { stayUntil, say, onStay } = this.#options;
    this.#site?.end();
    if (this.#site && summary && stayUntil && !stayUntil.aborted) {
      onStay(summary);
      say(`the run has ended; its UI stays at ${this.#url} until Ctrl-C`);
      await untilAborted(stayUntil);
    }
    for (const step of this.#undo) await step();
  }
}
