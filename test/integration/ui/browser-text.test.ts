import { expect, test } from "vitest";
import { button, card, expectText, link, openTab, useChromium } from "./browser/chromium.ts";
import { runWithUi } from "./browser/servers.ts";

const open = useChromium();
const MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)><b>bold</b>";

test("a tuple that holds a script tag stays text wherever it is shown", async () => {
  const page = await open((await runWithUi({ "orders.note": MARKUP, "parse.rejects.every": 20 })).url);
  async function expectAsText(name: string) {
    await expectText(card(page, name)).toContain(MARKUP);
    // The content policy would stop the script even if it became an element, so look for the elements.
    expect(await page.locator("main :is(script, img, b)").count()).toBe(0);
  }

  await expectAsText("Errors");
  await expectAsText("Config");
  await link(card(page, "Components"), "orders").click();
  await button(page, "Start the tap").click();
  await expectAsText("Tap");
  await openTab(page, "Failures");
  await expectAsText("Recent failures");
  await openTab(page, "Traces");
  await expectAsText("Traces");
  await card(page, "Traces").getByRole("link").first().click();
  await expectAsText("Steps");
  await openTab(page, "Logs");
  await expectAsText("Logs");
  await page.getByRole("searchbox").fill("<SCRIPT>alert(");
  await expectText(page.locator("mark").first()).toBe("<script>alert(");
  await expectAsText("Logs");
});

test("a component's id is text too, and survives in an address", async () => {
  const id = "<b>a/b?c#d %41 é</b>";
  const topology = {
    spouts: [{ id: "constructor", builtin: "test-words" }],
    bolts: [{ id, builtin: "word-count" }],
    streams: [{ from: "constructor", to: id }],
  };
  const page = await open((await runWithUi({}, { "topology.yaml": JSON.stringify(topology) })).url);
  await card(page, "Graph").getByRole("link", { name: id }).click();
  await page.reload();
  await page.getByRole("heading", { name: id }).waitFor();
  expect(await page.locator("b").count()).toBe(0);
});
