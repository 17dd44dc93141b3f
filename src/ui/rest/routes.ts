// The REST API of Storm's UI.
import { type Context, Hono } from "hono";
import { z } from "zod";
import { ALL_TIME } from "../../storm/nimbus/cluster-structs.ts";
import { plainConfig } from "../../topology/settings.ts";
import { maskedConfig } from "../config-view.ts";
import { checked, queryOf, wholeText } from "../http/input.ts";
import { type Env, Refusal } from "../http/refusal.ts";
import type { LogviewerLinks } from "../logs/logviewer-links.ts";
import type { Readings } from "../readings.ts";
import { type Site, SiteError } from "../site.ts";
import type { Action } from "../views.ts";
import { clusterSummary, nimbusSummary, supervisorSummary, topologySummary } from "./cluster.ts";
import { componentPage } from "./component.ts";
import { lagPage } from "./lag.ts";
import { metricsPage } from "./metrics.ts";
import { Survey } from "./survey.ts";
import { logConfig, topologyPage } from "./topology.ts";

const SCOPE = z.object({
  window: z
    .string()
    .regex(/^(:all-time|[1-9]\d{0,8})$/, { error: `a number of seconds, such as 600, or "${ALL_TIME}"` })
    .default(ALL_TIME),
  sys: z
    .enum(["0", "1", "false", "true"])
    .default("0")
    .transform((given) => given === "1" || given === "true"),
});
const WAIT = z.object({ wait: wholeText(0) });

type Page = (context: Context<Env>, id: string) => Promise<object>;

export function stormRoutes(site: Site, readings: Readings, links: LogviewerLinks): Hono<Env> {
  const survey = async (context: Context<Env>, id: string) => {
    const scope = queryOf(context, SCOPE);
    return new Survey(await readings.read(id), readings, scope, links);
  };
  const act = async (id: string, action: Action) => {
    const layout = await site.layout(id);
    await site.act(layout, action);
    return { topologyOperation: action.action, topologyId: layout.id, status: "success" };
  };
  const waitSecsIn = (context: Context<Env>) => checked(WAIT, context.req.param(), "path").wait;
  const logviewer = { logviewerPort: links.port, logviewerScheme: links.scheme };
  const gets: Record<string, Page> = {
    "/cluster/summary": async () => clusterSummary(await site.overview()),
    "/cluster/configuration": async () => plainConfig(maskedConfig(site.config)),
    "/nimbus/summary": async () => nimbusSummary(await site.overview()),
    "/supervisor/summary": async () => ({ ...supervisorSummary(await site.overview()), ...logviewer }),
    "/topology/summary": async () => topologySummary(await site.overview()),
    "/topology/:id": async (c, id) => topologyPage(await survey(c, id)),
    "/topology/:id/component/:name": async (c, id) => componentPage(await survey(c, id), c.req.param("name") ?? ""),
    "/topology/:id/metrics": async (c, id) => metricsPage(await survey(c, id)),
    "/topology/:id/lag": async (_, id) => lagPage((await readings.read(id)).tasks),
    "/topology/:id/logconfig": async (_, id) => logConfig(await site.layout(id)),
    "/topology-workers/:id": async (_, id) => {
      const { places } = await site.layout(id);
      return { hostPortList: places.flatMap(({ address }) => address ?? []), ...logviewer };
    },
  };
  const posts: Record<string, Page> = {
    "/topology/:id/activate": (_, id) => act(id, { action: "activate" }),
    "/topology/:id/deactivate": (_, id) => act(id, { action: "deactivate" }),
    "/topology/:id/kill/:wait": (c, id) => act(id, { action: "kill", waitSecs: waitSecsIn(c) }),
    "/topology/:id/rebalance/:wait": (c, id) => act(id, { action: "rebalance", waitSecs: waitSecsIn(c) }),
  };
  const routes = new Hono<Env>().basePath("/api/v1");
  for (const [path, page] of Object.entries(gets)) routes.get(path, (context) => answer(context, page));
  for (const [path, page] of Object.entries(posts)) routes.post(path, (context) => answer(context, page));
  return routes;
}

async function answer(context: Context<Env>, page: Page): Promise<Response> {
  try {
    const body = await page(context, context.req.param("id") ?? "");
    const json = JSON.stringify(body, (_key, value) => (typeof value === "bigint" ? Number(value) : value));
    return context.body(json, 200, { "content-type": "application/json" });
  } catch (error) {
    // Storm's status for a topology that is not there.
    throw error instanceof SiteError && error.kind === "unknown" ? new Refusal(500, error.message) : error;
  }
}
