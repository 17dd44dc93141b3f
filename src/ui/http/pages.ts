import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { type Context, Hono } from "hono";
import { type Env, Refusal } from "./refusal.ts";

/** The same folder from `src/` and from `dist/`. */
const FOLDER = new URL("../../../dist/ui/web/", import.meta.url);
const PLAIN_NAME = /^\w[\w.-]*$/;

const TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
};

/** The files of the pages. They hold no data, so they need no token. */
export function pageRoutes(): Hono<Env> {
  return new Hono<Env>()
    .get("/", (context) => send(context, "index.html"))
    .get("/index.html", (context) => send(context, "index.html"))
    .get("/assets/:file", (context) => send(context, context.req.param("file")));
}

async function send(context: Context<Env>, name: string): Promise<Response> {
  const type = TYPES[extname(name)];
  const content = PLAIN_NAME.test(name) && (await readFile(new URL(name, FOLDER)).catch(() => undefined));
  if (!type || !content) throw new Refusal(404, `the pages have no file "${name}".`);
  return context.body(new Uint8Array(content), 200, { "content-type": type });
}
