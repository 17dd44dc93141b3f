import type { LogPage, LogQuery } from "../../observe/log-query.ts";
import { type FolderScan, hostOfLog, logName } from "../../observe/logs/folder-scan.ts";
import { pageOf } from "../../observe/logs/page.ts";
import type { LogScan, Scanned } from "../../observe/logs/scan.ts";
import type { ClientAccess } from "../../storm/nimbus/settings.ts";
import { tokenOf } from "../http/access.ts";
import { callerAt } from "../http/caller.ts";
import { type Layout, type Site, SiteError } from "../site.ts";
import type { LogviewerLinks } from "./logviewer-links.ts";

const LOGVIEWER_PATIENCE_MS = 5000;

/** The logs of all a topology's workers. Those that run read their own machines'; logviewers read the rest. */
export class ClusterLogs {
  readonly #site: Pick<Site, "ask" | "overview">;
  readonly #links: LogviewerLinks;
  readonly #access: ClientAccess;

  constructor(site: Pick<Site, "ask" | "overview">, links: LogviewerLinks, access: ClientAccess) {
    this.#site = site;
    this.#links = links;
    this.#access = access;
  }

  page(layout: Layout, query: LogQuery): Promise<LogPage> {
    return pageOf(query, (scan) => this.#scan(layout, scan));
  }

  async #scan(layout: Layout, scan: LogScan): Promise<Scanned> {
    const placed = layout.places.map(({ address }) => address && logName(address));
    const replies = await this.#site.ask(layout, "logs", { ...scan, skip: placed.flatMap((log) => log ?? []) });
    const fromWorkers = replies.flatMap(({ answer }) => answer ?? []);
    const read = fromWorkers.flatMap(({ stretches }) => stretches.map(({ log }) => log));
    const covered = new Set(read.map(hostOfLog));
    const silent = placed.flatMap((log, index) => (log && !replies[index]?.answer ? [log] : []));
    const isFirstPage = scan.atMs === undefined;
    const erred = isFirstPage
      ? layout.errors.flatMap(({ host, port }) => (host && port ? logName({ host, port }) : []))
      : [];
    const left = [...Object.keys(scan.from), ...erred].filter((log) => !covered.has(hostOfLog(log)));
    const missing = [...new Set([...silent, ...left])];
    // Nothing records where its workers once ran, so at first every machine is asked.
    const machines = isFirstPage ? (await this.#site.overview()).supervisors.map(({ host }) => host) : [];
    const hosts = new Set([...missing.map(hostOfLog), ...machines.filter((host) => !covered.has(host))]);
    const fromLogviewers = await Promise.all(
      [...hosts].map((host) => this.#askLogviewer(layout.id, host, { ...scan, skip: read }, missing)),
    );
    return joined([...fromWorkers, ...fromLogviewers]);
  }

  /** Its absence is a problem only where one of `missing` is. */
  async #askLogviewer(topology: string, host: string, scan: FolderScan, missing: readonly string[]): Promise<Scanned> {
    const { secret, tls } = this.#access;
    const options = { ca: tls?.ca, timeoutMs: LOGVIEWER_PATIENCE_MS };
    const call = callerAt(this.#links.at(host), secret && tokenOf(secret, "logs"), options);
    try {
      return await call<Scanned>("scan", JSON.stringify({ topology, host, scan }));
    } catch (error) {
      if (!(error instanceof SiteError)) throw error;
      const unread = error.kind === "unknown" ? [] : missing.filter((log) => hostOfLog(log) === host);
      const why = error.message + (error.kind === "unreachable" ? ' Run "shamal logviewer" on that machine.' : "");
      return {
        stretches: [],
        problems: unread.map((log) => `the log of ${log} is left out, as no worker answers for it: ${why}`),
      };
    }
  }
}

/** The workers of one machine all read the logs that earlier workers left there. */
function joined(parts: readonly Scanned[]): Scanned {
  const byLog = new Map(parts.flatMap(({ stretches }) => stretches.map((stretch) => [stretch.log, stretch])));
  return { stretches: [...byLog.values()], problems: [...new Set(parts.flatMap(({ problems }) => problems))] };
}
