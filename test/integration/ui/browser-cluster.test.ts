import { expect, test } from "vitest";
import { shamal } from "../../cli/shamal.ts";
import { freePort } from "../../support/free-port.ts";
import { button, card, expectText, link, openTab, useChromium } from "./browser/chromium.ts";
import { ORDERS, startDaemon, startPages } from "./browser/servers.ts";

const open = useChromium();
const CONFIG = ["--config", "storm.yaml"];

/** A cluster of two slots that runs the orders. Gives its folder. */
async function startCluster(more: object = {}): Promise<string> {
  const config = {
    "drpc.port": 0,
    "drpc.http.port": 0,
    // The UI asks it for the log of a worker that is down, and the default port may be someone else's.
    "logviewer.port": await freePort(),
    "nimbus.thrift.port": await freePort(),
    "supervisor.slots.ports": [await freePort(), await freePort()],
    ...more,
  };
  const files = { ...ORDERS, "storm.yaml": JSON.stringify(config), secret: "a secret that only this test knows of" };
  const { cwd, output } = startDaemon(["dev-cluster", ...CONFIG], files);
  await expect.poll(() => output.stderr).toContain("this Nimbus leads");
  expect(await shamal(`submit topology.yaml ${CONFIG.join(" ")}`, cwd)).toMatchObject({ status: 0 });
  return cwd;
}

test("a cluster's overview leads to its topology, which is rebalanced and killed", async () => {
  const page = await open((await startPages(["ui", ...CONFIG], "ui.port", await startCluster())).url);
  const dialog = page.getByRole("dialog");
  await expectText(card(page, "Nimbus")).toContain("Leader");
  await expectText(card(page, "Supervisors")).toContain("1 of 2");
  await link(card(page, "Topologies"), "orders").click();
  await expectText(card(page, "Throughput")).toMatch(/Acked [1-9]/);

  await button(page, "Rebalance").click();
  await dialog.getByLabel("Workers").fill("2");
  await dialog.getByLabel("parse").fill("1");
  await button(dialog, "Rebalance").click();
  await expectText(page.locator(".heading")).toMatch(/Active .*2 workers 5 executors 6 tasks/);
  await expectText(card(page, "Workers")).toMatch(/Running .* Running /);

  await button(page, "Kill").click();
  await dialog.getByLabel("Seconds to wait").fill("1");
  await button(dialog, "Kill").click();
  await link(page, "See what is running").click();
  await expectText(card(page, "Topologies")).toContain("Nothing runs yet");
  await expectText(card(page, "Supervisors")).toContain("0 of 2");
});

test("a worker's log is in the cluster's pages, and in the logviewer's, which have nothing else", async () => {
  const cwd = await startCluster();
  const page = await open((await startPages(["logviewer", ...CONFIG], "logviewer.port", cwd)).url);
  await link(card(page, "Topologies"), "orders").click();
  await expectText(page.getByRole("log")).toContain("leave at the door");
  expect(await page.getByRole("navigation", { name: "Topology" }).count()).toBe(0);

  const ui = await open((await startPages(["ui", ...CONFIG], "ui.port", cwd)).url);
  await link(card(ui, "Topologies"), "orders").click();
  await openTab(ui, "Logs");
  await expectText(ui.getByRole("log")).toContain("leave at the door");
});

test("a browser that is not trusted signs in with the token", async () => {
  const cwd = await startCluster({ "shamal.secret.file": "secret" });
  const { url } = await startPages(["ui", ...CONFIG], "ui.port", cwd);
  // Chromium takes this name for loopback. The server does not know it, and so wants the token as from another machine.
  const page = await open(url.replace("127.0.0.1", "elsewhere.localhost"));
  await page.getByLabel("Token").fill("a guess");
  await page.keyboard.press("Enter");
  await expectText(page.getByRole("alert")).toContain("not this cluster's token");

  const { stdout } = await shamal(`ui --print-token ${CONFIG.join(" ")}`, cwd);
  await page.getByLabel("Token").fill(stdout.trim());
  await page.keyboard.press("Enter");
  await expectText(card(page, "Topologies")).toContain("orders");
});
