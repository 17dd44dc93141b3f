import { expect, test } from "vitest";
import { button, card, expectText, link, openTab, useChromium } from "./browser/chromium.ts";
import { runWithUi } from "./browser/servers.ts";

const open = useChromium();

test("the log follows, and loads older entries with no gap and no repeat", async () => {
  const { url, output } = await runWithUi({ "orders.pause.ms": 20 });
  await expect.poll(() => output.stderr).toContain("order 210:");
  const page = await open(url);
  await openTab(page, "Logs");
  const orders = async () =>
    [...(await page.getByRole("log").innerText()).matchAll(/order (\d+):/g)].map(([, order]) => Number(order));
  await expectText(page.getByRole("log")).toMatch(/order \d+:/);
  const newest = Math.max(...(await orders()));
  await expect.poll(orders).toContain(newest + 60);

  const older = button(page, "Load older");
  while (await older.isVisible()) {
    const before = await page.locator(".log-line").count();
    await older.click();
    await expect.poll(async () => (await page.locator(".log-line").count()) > before || older.isHidden()).toBe(true);
  }
  expect(await button(page, "Follow").getAttribute("aria-pressed")).toBe("false");
  const shown = (await orders()).sort((a, b) => a - b).slice(0, newest);
  expect(shown).toEqual(Array.from({ length: newest }, (_, place) => place + 1));
});

test("the log is filtered by component, level and text, and the address keeps the filter", async () => {
  const page = await open((await runWithUi({ "parse.rejects.every": 20 })).url);
  await link(card(page, "Components"), "parse").click();
  await link(page, "Its logs").click();
  expect(await page.getByRole("combobox", { name: "Component" }).inputValue()).toBe("parse");

  await page.getByRole("searchbox").pressSequentially("order 7:");
  await expectText(page.locator(".log-line")).toMatch(/^\S+ INFO parse\[\d+\] order 7: leave at the door$/);
  await page.getByRole("searchbox").clear();
  await page.getByRole("combobox", { name: "Level" }).selectOption("error");
  await page.reload();
  await expectText(page.locator(".log-line .level")).toMatch(/^ERROR( ERROR)*$/);
});
