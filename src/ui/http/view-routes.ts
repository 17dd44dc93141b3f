import { Hono } from "hono";
import type { Views } from "../views.ts";
import { jsonOf, queryOf } from "./input.ts";
import { ACTION, QUERIES } from "./queries.ts";
import type { Env } from "./refusal.ts";

export function viewRoutes(views: Views): Hono<Env> {
  return new Hono<Env>()
    .basePath("/api/shamal")
    .get("/overview", async (c) => c.json(await views.overview(queryOf(c, QUERIES.overview))))
    .get("/topology", async (c) => c.json(await views.topology(queryOf(c, QUERIES.topology))))
    .get("/component", async (c) => c.json(await views.component(queryOf(c, QUERIES.component))))
    .get("/failures", async (c) => c.json(await views.failures(queryOf(c, QUERIES.failures))))
    .get("/traces", async (c) => c.json(await views.traces(queryOf(c, QUERIES.traces))))
    .get("/trace", async (c) => c.json(await views.trace(queryOf(c, QUERIES.trace))))
    .get("/tap", async (c) => c.json(await views.tap(queryOf(c, QUERIES.tap))))
    .get("/logs", async (c) => c.json(await views.logs(queryOf(c, QUERIES.logs))))
    .post("/act", async (c) => c.json(await views.act(await jsonOf(c, ACTION))));
}
