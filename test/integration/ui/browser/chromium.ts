import { execFileSync } from "node:child_process";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

const QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run";

/**
 * One Chromium for a file's tests. It gives the function that opens a page, after which the test fails if that page
 * asked anything of another origin, threw, broke its content policy or opened an alert.
 */
export function useChromium(): (url: string) => Promise<Page> {
  let browser: Browser;
  beforeAll(async () => {
    const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
    browser = await chromium.launch({ executablePath, args: QUIET.split(" ") });
  });
  afterAll(() => browser?.close());

  return async (url) => {
    const page = await browser.newPage({ viewport: { width: 1360, height: 900 } });
    const wrongs: string[] = [];
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== new URL(url).origin) wrongs.push(`a request for ${request.url()}`);
    });
    page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && wrongs.push(message.text()));
    page.on("pageerror", (error) => wrongs.push(String(error.stack)));
    page.on("dialog", (dialog) => wrongs.push(`an alert: ${dialog.message()}`));
    onTestFinished(async () => {
      await page.close();
      expect(wrongs).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export const card = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });
export const link = (within: Page | Locator, name: string) => within.getByRole("link", { name, exact: true });

export function openTab(page: Page, name: string): Promise<void> {
  return page.getByRole("navigation", { name: "Topology" }).getByRole("link", { name }).click();
}

/** Polls the text of all that the locator finds, with its white space made single spaces. */
export function expectText(locator: Locator) {
  const read = async () => (await locator.allInnerTexts()).join(" ").replace(/\s+/g, " ").trim();
  return expect.poll(read, { interval: 100 });
}

export function hasFocus(locator: Locator): Promise<boolean> {
  return locator.evaluate((element) => element === document.activeElement);
}

export async function tabTo(target: Locator): Promise<void> {
  for (let presses = 0; !(await hasFocus(target)); presses++) {
    expect(presses, "presses of Tab").toBeLessThan(40);
    await target.page().keyboard.press("Tab");
  }
}

/** Waits until the page has had this many more answers for a view. */
export async function polls(page: Page, view: string, times: number): Promise<void> {
  for (let seen = 0; seen < times; seen++) await page.waitForResponse(new RegExp(`/api/shamal/${view}\\b`));
}
