// The two questions that the pages answer at a glance: which stage is slow, and why tuples fail.
import { expect, test } from "vitest";
import { card, expectText, link, openTab, useChromium } from "./browser/chromium.ts";
import { runWithUi } from "./browser/servers.ts";

const open = useChromium();

test("[ci] the slowed Python bolt is the one marked", async () => {
  const { url } = await runWithUi({ "orders.pause.ms": 0, "geocode.ms": 20 });
  const page = await open(url);
  await expectText(card(page, "Pace")).toContain("geocode is the bottleneck");
  const marked = card(page, "Graph").getByRole("link", { name: "Bottleneck" });
  await expectText(marked.locator("strong")).toBe("geocode");
  await expectText(card(page, "Components").getByRole("row", { name: "Bottleneck" })).toMatch(/^geocode Bottleneck /);
  await expect
    .poll(() => page.locator(".link text").allTextContents())
    .toEqual(Array(4).fill(expect.stringMatching(/^[1-9].*\/s$/)));

  await marked.click();
  await expectText(card(page, "Latency of one tuple")).toMatch(/Mean [2-5]\d(\.\d)? ms/);
  await expectText(card(page, "Tasks")).toMatch(/Running .* \d+ \d+% \d+ MiB$/);
});

test("a healthy topology has nothing marked, and shows its own metrics and a trace's steps", async () => {
  const page = await open((await runWithUi()).url);
  await expectText(card(page, "Throughput")).toMatch(/Acked [1-9]/);
  await expectText(card(page, "Pace")).toContain("No bottleneck");
  await expectText(card(page, "Failures")).toContain("No failures");

  await link(card(page, "Components"), "parse").click();
  await expectText(card(page, "Metrics")).toMatch(
    /note\.length histogram .* mean 17 .*orders\.parsed counter \d+ [1-9]/,
  );
  await page.getByRole("combobox", { name: "Task" }).selectOption({ index: 1 });
  await expect.poll(() => card(page, "Metrics").locator("tbody tr").count()).toBe(2);

  await openTab(page, "Traces");
  await card(page, "Traces").hover();
  await card(page, "Traces").getByRole("row", { name: "Acked" }).first().getByRole("link").click();
  const steps = card(page, "Steps").locator("tbody tr");
  await expectText(steps).toMatch(/^orders task .* parse task .* geocode task .* count task /);
  await expectText(steps.filter({ hasText: "geocode" })).toMatch(/Acked [\d.]+( [µm]s)? [\d.]+( [µm]s)?$/);
  expect(await steps.count()).toBe(5);
});

test("a bolt that forgets to ack is named, with sampling off", async () => {
  const config = { "audit.forgets.every": 10, "topology.message.timeout.secs": 2, "shamal.trace.per.sec": 0 };
  const page = await open((await runWithUi(config)).url);
  await expectText(card(page, "Failures")).toMatch(/timed out: audit \(task \d+\) held it/);
  await expectText(card(page, "Graph").getByRole("link", { name: "timed out here" })).toContain("audit");

  await openTab(page, "Failures");
  await expectText(card(page, "Recent failures")).toMatch(/Timed out .* audit \(task \d+\) held it.*leave at the door/);
  await page.getByRole("searchbox", { name: "Find a message id" }).fill("20");
  await expectText(card(page, "Recent failures").locator(".message-id")).toBe("20");
  await openTab(page, "Traces");
  await expectText(card(page, "Traces")).toContain("No tuple has been sampled");
});

test("a traceback appears, for the topology and for its component", async () => {
  const page = await open((await runWithUi({ "parse.rejects.every": 50 })).url);
  const traceback = /Traceback \(most recent call last\):.*parse\.py", line \d+, in parse.*ValueError: cannot read/;
  await expectText(card(page, "Errors").locator("pre")).toMatch(traceback);
  await expectText(card(page, "Failures")).toMatch(/failed: .*parse \(task \d+\)/);
  await link(card(page, "Components"), "parse").click();
  await card(page, "Tasks").waitFor();
  await expectText(card(page, "Errors").locator("pre")).toMatch(traceback);
});

test("a worker's silence does not pass for a lack of failures", async () => {
  const page = await open((await runWithUi()).url);
  await page.route(/api\/shamal\/topology/, async (route) => {
    const view = await (await route.fetch()).json();
    await route.fulfill({ json: { ...view, workers: [{ ...view.workers[0], trouble: "it is starting" }] } });
  });
  await expectText(card(page, "Failures")).toContain("No known cause of failure");
  await page.unrouteAll({ behavior: "wait" });
});
