import { expect, test } from "vitest";
import { button, card, expectText, hasFocus, link, openTab, polls, tabTo, useChromium } from "./browser/chromium.ts";
import { runWithUi, startPages } from "./browser/servers.ts";

const open = useChromium();

test("[ci] deactivate and activate work by keyboard alone, and only once confirmed", async () => {
  const page = await open((await runWithUi()).url);
  const [status, dialog] = [page.locator(".heading .badge"), page.getByRole("dialog")];
  async function confirm(verb: string) {
    await page.keyboard.press("Enter");
    await tabTo(button(dialog, verb));
    await page.keyboard.press("Enter");
    await dialog.waitFor({ state: "detached" });
  }
  await expectText(card(page, "Throughput")).toMatch(/Emitted [1-9]/);
  expect(await button(page, "Rebalance").count()).toBe(0);

  await tabTo(button(page, "Deactivate"));
  await page.keyboard.press("Enter");
  await expectText(dialog).toContain("Deactivate orders?");
  await page.keyboard.press("Escape");
  await polls(page, "topology", 1);
  await expectText(status).toBe("Active");

  await confirm("Deactivate");
  await expectText(status).toBe("Inactive");
  await expectText(card(page, "Throughput")).toContain("Emitted 0/s");

  expect(await hasFocus(button(page, "Activate"))).toBe(true);
  await confirm("Activate");
  await expectText(card(page, "Throughput")).toMatch(/Emitted [1-9]/);
});

test("polling keeps the focus, the scroll and the selection", async () => {
  const { url } = await runWithUi({ "parse.rejects.every": 20 });
  const page = await open(url);
  const filter = page.getByRole("searchbox", { name: "Filter the config" });
  await card(page, "Errors").locator("pre").first().waitFor();
  await filter.fill("geocode");
  const scroll = await page.evaluate(() => scrollY);
  await polls(page, "topology", 2);
  expect([await hasFocus(filter), await filter.inputValue(), await page.evaluate(() => scrollY)]).toEqual([
    true,
    "geocode",
    scroll,
  ]);

  await openTab(page, "Failures");
  await card(page, "Recent failures").locator("code.muted").first().selectText();
  const selection = () => page.evaluate(() => String(getSelection()));
  const selected = await selection();
  await polls(page, "failures", 3);
  expect([selected, await selection()]).toEqual([expect.stringContaining("door"), selected]);
});

test("a banner says when a killed run is gone, and the page follows the next run", async () => {
  const { url, port, cwd, ended } = await runWithUi();
  const page = await open(url);
  await link(card(page, "Components"), "parse").click();
  await button(page, "Kill").click();
  await button(page.getByRole("dialog"), "Kill").click();
  await ended;
  await expectText(page.getByRole("alert")).toContain("The server does not answer");
  await expectText(card(page, "Config")).toContain("leave at the door");

  await startPages(["run", "topology.yaml", "--ui", "-c", "orders.note=again"], "ui.port", cwd, port);
  await expectText(card(page, "Config")).toContain('"again"');
  await page.getByRole("heading", { name: "parse" }).waitFor();
  await expectText(page.getByRole("alert")).toBe("");
});

test("the theme follows the system until one is chosen", async () => {
  const page = await open((await runWithUi()).url);
  const expectScheme = () => expect.poll(() => page.evaluate(() => getComputedStyle(document.body).colorScheme));
  await expectScheme().toBe("light");
  await page.emulateMedia({ colorScheme: "dark" });
  await expectScheme().toBe("dark");
  await button(page, "Use the light theme").click();
  await page.reload();
  await expectScheme().toBe("light");
});
