import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { daemonConfig } from "../../../src/cluster/daemon-config.ts";
import { scanFolder } from "../../../src/observe/logs/folder-scan.ts";
import { viewsAt } from "../../../src/ui/http/client.ts";
import { ClusterLogs } from "../../../src/ui/logs/cluster-logs.ts";
import { serveLogviewer } from "../../../src/ui/logs/logviewer.ts";
import { LogviewerLinks } from "../../../src/ui/logs/logviewer-links.ts";
import { logFolder, messagesOf } from "../../observe/logs/support.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";

const [ID, HOST] = ["words-1-200", "127.0.0.1"];
const configOf = (config) => daemonConfig({ config, locations: new Map() });

async function machine() {
  const folder = scratchFolder();
  const server = await serveLogviewer(configOf({ "storm.log.dir": folder }), 0, () => {});
  onTestFinished(server.close);
  const links = new LogviewerLinks(configOf({ "logviewer.port": server.port }).reader, {});
  const logsOf = (id: string) => logFolder(join(folder, "workers-artifacts", id));
  return { ...server, folder, links, logsOf, views: viewsAt(server.url) };
}

test("it lists its topologies, and gives their logs by id, by name, and at Storm's link", async () => {
  const { views, links, logsOf } = await machine();
  logsOf("words-9-100").write(6700, "earlier");
  logsOf(ID).write(6700, "<b>later</b>");
  expect(await views.overview({})).toEqual({
    ...{ kind: "logviewer", host: HOST },
    topologies: [ID, "words-9-100"].map((id) => ({ id, name: "words" })),
  });
  expect(messagesOf(await views.logs({ topology: "words" }))).toEqual(["<b>later</b>"]);
  expect(messagesOf(await views.logs({ topology: "words-9-100" }))).toEqual(["earlier"]);
  const linked = await fetch(links.workerLog(ID, { host: HOST, port: 6700 }));
  expect(linked.headers.get("content-type")).toContain("text/plain");
  expect(await linked.text()).toContain("INFO  [shamal] <b>later</b>");
  await expect(views.logs({ topology: "words", after: "x" })).rejects.toMatchObject({ kind: "refused" });
});

test("it serves nothing outside its folder", async () => {
  const { url, views, folder, logsOf } = await machine();
  logsOf(ID).write(6700, "inside");
  const outside = logFolder(folder);
  outside.write(6700, "outside");
  symlinkSync(folder, join(folder, "workers-artifacts/link"));
  for (const topology of ["..", `${ID}/../..`, folder, "link"]) {
    await expect(views.logs({ topology })).rejects.toMatchObject({ kind: "unknown" });
    const response = await fetch(`${url}/api/v1/log?file=${encodeURIComponent(`${topology}/6700/worker.log`)}`);
    expect([400, 404]).toContain(response.status);
  }
});

test("a cluster's logs come from live workers, and from the logviewer of one that is down or has moved", async () => {
  const { links, logsOf, close } = await machine();
  const [there, live] = [logsOf(ID), logFolder()];
  there.write(6700, "down");
  live.write(6701, "live");
  // Only this stand-in for a worker answers for the machine "node". Nothing dials it.
  const ask = ({ places }, _topic, scan) =>
    Promise.all(
      places.map(async ({ address: { host } }) =>
        host === HOST ? { trouble: "down" } : { answer: await scanFolder(live.folder, host, { ...scan, skip: [] }) },
      ),
    );
  const logs = new ClusterLogs({ ask, overview: async () => ({ supervisors: [{ host: HOST }] }) }, links, {});
  const places = [{ address: { host: "node", port: 6701 } }, { address: { host: HOST, port: 6700 } }];
  const [whole, moved] = [places, places.slice(0, 1)].map((each) => ({ id: ID, places: each, errors: [] }));
  for (const layout of [whole, moved]) {
    const page = await logs.page(layout, {});
    expect([messagesOf(page).sort(), page.problems]).toEqual([["down", "live"], []]);
  }
  const { newer } = await logs.page(whole, {});
  await close();
  expect((await logs.page(moved, {})).problems).toEqual([]);
  for (const page of [await logs.page(whole, {}), await logs.page(moved, { after: newer })]) {
    expect(page.problems).toEqual([expect.stringMatching(/127.0.0.1:6700 is left out.*shamal logviewer/)]);
  }
});
