// What the UI and the logviewer share: the pages, the access rules, and the form of an error.
import { type Context, Hono } from "hono";
import { describeError } from "../../engine/errors.ts";
import type { LogSink } from "../../engine/log.ts";
import type { Access } from "../../transport/access.ts";
import type { Reach } from "./access.ts";
import { login, refuseOtherSites, requireTls, requireTrust } from "./guard.ts";
import { pageRoutes } from "./pages.ts";
import { type Env, Refusal, refusalOf } from "./refusal.ts";

const HEADERS = Object.entries({
  "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
});

export interface AppOptions {
  readonly access: Access;
  readonly reach: Reach;
  readonly hostNames: ReadonlySet<string>;
  readonly log: LogSink;
}

/** `routes` are reached only by those who are let in. */
export function appOf(routes: Hono<Env>, { access, reach, hostNames, log }: AppOptions): Hono<Env> {
  const app = new Hono<Env>({ strict: false })
    .use((context, next) => {
      for (const [name, value] of HEADERS) context.header(name, value);
      return next();
    })
    .use(requireTls(access), refuseOtherSites())
    .route("/", pageRoutes())
    .post("/api/shamal/login", login(access))
    .use(requireTrust(access, hostNames, reach))
    .route("/", routes);
  app.all("*", (context) => refuseUnrouted(app, context));
  return app.onError((error, context) => {
    const { method, path } = context.req;
    let refusal = refusalOf(error);
    if (refusal === undefined) {
      log({ level: "error", message: `${method} ${path} failed: ${describeError(error)}` });
      refusal = new Refusal(500, "the server could not answer. Its log says why.");
    }
    return context.json(refusal.body, refusal.status);
  });
}

function refuseUnrouted(app: Hono<Env>, context: Context<Env>): never {
  const { method, path } = context.req;
  const allowed = ["GET", "POST"].filter((each) =>
    app.router.match(each, path)[0].some(([[, route]]) => route.method === each),
  );
  if (allowed.length === 0) throw new Refusal(404, `there is nothing at ${path}. The routes are in docs/rest.md.`);
  context.header("allow", allowed.join(", "));
  throw new Refusal(405, `${method} does not go with ${path}. Use ${allowed.join(" or ")}.`);
}
