import { expect, onTestFinished, test } from "vitest";
import { viewsAt } from "../../../src/ui/http/client.ts";
import { serveUi } from "../../../src/ui/http/server.ts";
import { SiteError } from "../../../src/ui/site.ts";

async function serve(views, port = 0) {
  const logs = [];
  const log = ({ message }) => logs.push(message);
  const server = await serveUi({ bind: "127.0.0.1", port, access: {}, log, site: { config: {} }, readings: {}, views });
  onTestFinished(server.close);
  return { ...server, logs, views: viewsAt(server.url) };
}

test("a query reaches its view with its types, and the process keeps its own Response", async () => {
  const before = [Request, Response];
  const echo = async (query) => query;
  const { views } = await serve({ tap: echo, act: echo });
  const tap = { topology: "a&b é", component: "7", limit: 3 };
  const rebalance = { topology: "a", action: "rebalance", waitSecs: 0, executors: { split: 2 } };
  expect([await views.tap(tap), await views.act(rebalance)]).toEqual([tap, rebalance]);
  expect([Request, Response]).toEqual(before);
});

test("bad input is refused with its place, its value and the rule", async () => {
  const { views, url } = await serve({});
  const act = async (body) =>
    (await (await fetch(`${url}/api/shamal/act`, { method: "POST", body })).json()).errorMessage;
  await expect(views.tap({ topology: "a", component: "b", limit: 5000 })).rejects.toThrow(
    '"limit" in the query is 5000. It must be a whole number from 1 to 1000.',
  );
  expect(await act('{"topology":"a","action":"kill","waitsecs":1}')).toContain('Did you mean "waitSecs"?');
  expect(await act("{")).toContain("not JSON");
  expect(await act(" ".repeat(70_000))).toContain("too large");
  const wrongMethod = await fetch(`${url}/api/v1/topology/a/kill/0`);
  expect([wrongMethod.status, wrongMethod.headers.get("allow")]).toEqual([405, "POST"]);
});

test("a site's error keeps its kind, and a fault goes to the log alone", async () => {
  const topology = async ({ topology: kind }) =>
    Promise.reject(kind === "bug" ? new Error("oops") : new SiteError(kind, "no."));
  const { views, logs, close } = await serve({ topology });
  for (const kind of ["unknown", "refused", "unreachable"]) {
    await expect(views.topology({ topology: kind })).rejects.toMatchObject({ kind, message: "no." });
  }
  await expect(views.topology({ topology: "bug" })).rejects.toThrow("Its log says why");
  expect(logs.join()).toContain("oops");
  await close();
  await expect(views.overview({})).rejects.toMatchObject({ kind: "unreachable" });
});

test("a taken port is explained", async () => {
  const { port } = await serve({});
  await expect(serve({}, port)).rejects.toThrow("Stop what listens there, or change ui.port.");
});
