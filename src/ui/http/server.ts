import { Hono } from "hono";
import { ConfigReader } from "../../cluster/config-reader.ts";
import type { LogSink } from "../../engine/log.ts";
import type { Access } from "../../transport/access.ts";
import { LogviewerLinks } from "../logs/logviewer-links.ts";
import { METRICS_CONTENT_TYPE, metricsText } from "../prometheus.ts";
import type { Readings } from "../readings.ts";
import { stormRoutes } from "../rest/routes.ts";
import type { Site } from "../site.ts";
import type { Views } from "../views.ts";
import { hostNamesOf } from "./host-names.ts";
import type { Env } from "./refusal.ts";
import { type Served, serve } from "./serve.ts";
import { viewRoutes } from "./view-routes.ts";

export interface UiOptions {
  readonly bind: string;
  /** 0 takes a free one. */
  readonly port: number;
  readonly access: Access;
  readonly log: LogSink;
  readonly site: Site;
  readonly readings: Readings;
  readonly views: Views;
}

/** Rejects with a `StartError` for a port that it cannot have, and an `InvalidTopologyError` for a wrong setting. */
export async function serveUi({ site, readings, views, ...options }: UiOptions): Promise<Served> {
  const reader = new ConfigReader({ config: site.config, locations: new Map() });
  const routes = new Hono<Env>()
    .route("/", viewRoutes(views))
    .route("/", stormRoutes(site, readings, new LogviewerLinks(reader, options.access)))
    .get("/metrics", async (c) =>
      c.body(await metricsText(site, readings), 200, { "content-type": METRICS_CONTENT_TYPE }),
    );
  return serve(routes, { ...options, who: "the UI", key: "ui.port", reach: "ui", hostNames: hostNamesOf(reader) });
}

/** It is no setting of topologies, whose own keys, such as `ui_port`, would then be taken for misspellings of it. */
export function uiPortOf(reader: ConfigReader): number {
  return reader.config["ui.port"] === 0 ? 0 : reader.port("ui.port", 8080);
}
