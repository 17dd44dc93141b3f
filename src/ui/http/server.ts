import { ConfigReader } from "../../cluster/config-reader.ts";
import type { LogSink } from "../../engine/log.ts";
import type { Access } from "../../transport/access.ts";
import type { Readings } from "../readings.ts";
import type { Site } from "../site.ts";
import type { Views } from "../views.ts";
import { hostNamesOf } from "./host-names.ts";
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
export async function serveUi({ site, views, ...options }: UiOptions): Promise<Served> {
  const hostNames = hostNamesOf(new ConfigReader({ config: site.config, locations: new Map() }));
  const routes = viewRoutes(views);
  return serve(routes, { ...options, who: "the UI", key: "ui.port", hostNames });
}
