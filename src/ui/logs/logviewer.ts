import { Hono } from "hono";
import { z } from "zod";
import type { DaemonConfig } from "../../cluster/daemon-config.ts";
import type { LogSink } from "../../engine/log.ts";
import { textLines } from "../../observe/log-format.ts";
import { MAX_LOG_ENTRIES } from "../../observe/log-query.ts";
import { logName } from "../../observe/logs/folder-scan.ts";
import { pageOf } from "../../observe/logs/page.ts";
import { hostNamesOf } from "../http/host-names.ts";
import { jsonOf, queryOf, text, whole } from "../http/input.ts";
import { QUERIES } from "../http/queries.ts";
import type { Env } from "../http/refusal.ts";
import { type Served, serve } from "../http/serve.ts";
import { LOGVIEWER_PORT_KEY } from "./logviewer-links.ts";
import { MachineLogs } from "./machine-logs.ts";

const name = text(1000);
const FILE = /^([^/]+)\/(\d+)\/worker\.log$/;
const FILE_QUERY = z.object({ file: z.string().regex(FILE, { error: '"TOPOLOGY_ID/PORT/worker.log"' }) });

/** From a UI or a `shamal logs`, which merges the answer with other machines'. `host` is its name for this one. */
const SCAN_REQUEST = z.object({
  topology: name,
  host: name,
  scan: z.object({
    filter: QUERIES.logs.pick({ component: true, task: true, level: true }).extend({ search: z.string().optional() }),
    direction: z.enum(["older", "newer"]),
    limit: whole(0, MAX_LOG_ENTRIES),
    from: z.record(name, z.string()),
    atMs: z.number().optional(),
    skip: z.array(name),
  }),
});

/** Port 0 takes a free one. Rejects as `serveUi` does. */
export async function serveLogviewer(config: DaemonConfig, port: number, log: LogSink): Promise<Served> {
  const { reader, bind, access, host, logDir } = config;
  const routes = routesOf(new MachineLogs(logDir), host);
  return serve(routes, {
    who: "the logviewer",
    key: LOGVIEWER_PORT_KEY,
    bind,
    port,
    access,
    log,
    reach: "logs",
    hostNames: hostNamesOf(reader),
  });
}

function routesOf(logs: MachineLogs, ownHost: string): Hono<Env> {
  return new Hono<Env>()
    .get("/api/shamal/overview", async (c) =>
      c.json({ kind: "logviewer", host: ownHost, topologies: await logs.topologies() }),
    )
    .get("/api/shamal/logs", async (c) => {
      const { topology, ...query } = queryOf(c, QUERIES.logs);
      return c.json(await pageOf(query, (scan) => logs.scan(topology, ownHost, { ...scan, skip: [] })));
    })
    .post("/api/shamal/scan", async (c) => {
      const { topology, host, scan } = await jsonOf(c, SCAN_REQUEST);
      return c.json(await logs.scan(topology, host, scan));
    })
    .get("/api/v1/log", async (c) => {
      const [, topology = "", port = ""] = FILE.exec(queryOf(c, FILE_QUERY).file) ?? [];
      const only = logName({ host: ownHost, port });
      const { entries } = await pageOf({ limit: MAX_LOG_ENTRIES }, async (scan) => {
        const { stretches, problems } = await logs.scan(topology, ownHost, { ...scan, skip: [] });
        return { stretches: stretches.filter((stretch) => stretch.log === only), problems };
      });
      return c.text(entries.map((entry) => textLines(entry, new Date(entry.timeMs))).join(""));
    });
}
