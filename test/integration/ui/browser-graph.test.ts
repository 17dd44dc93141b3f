import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { button, card, expectText, hasFocus, useChromium } from "./browser/chromium.ts";
import { runWithUi } from "./browser/servers.ts";

const open = useChromium();
const [LAYERS, ROWS] = [11, 9];

/** A spout and 99 bolts, with forks and joins. Its cycles are on a stream that carries nothing. */
function hundredComponents() {
  const idOf = (layer: number, row: number) => (layer < 0 ? "words" : `stage-${layer}-${row}`);
  const places = Array.from({ length: LAYERS * ROWS }, (_, at) => [Math.floor(at / ROWS), at % ROWS] as const);
  const streams: object[] = places.map(([layer, row]) => ({ from: idOf(layer - 1, row), to: idOf(layer, row) }));
  const bolts: object[] = places.map(([layer, row]) => ({ id: idOf(layer, row), builtin: "global-count" }));
  const last = idOf(LAYERS - 1, ROWS - 1);
  bolts.splice(-1, 1, { id: last, command: "python3 last.py", outputs: { retries: ["word"] } });
  streams.push(
    { from: idOf(2, 0), to: idOf(3, 1) },
    { from: idOf(4, 5), to: idOf(8, 4) },
    { from: last, to: idOf(6, 7), stream: "retries" },
    { from: last, to: last, stream: "retries" },
  );
  return {
    "topology.yaml": JSON.stringify({ spouts: [{ id: "words", builtin: "test-words" }], bolts, streams }),
    "last.py": "import storm\nstorm.bolt(lambda: None).run()\n",
  };
}

const boxesOf = (locator: Locator): Promise<DOMRect[]> =>
  locator.evaluateAll((elements) => elements.map((element) => element.getBoundingClientRect().toJSON()));
const overlap = (a: DOMRect, b: DOMRect) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const holds = (outer: DOMRect, inner: DOMRect) =>
  inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom;

test("100 components with cycles do not overlap, and each can be found and read", async () => {
  const page = await open((await runWithUi({}, hundredComponents())).url);
  const graph = page.getByRole("application");
  const nodes = graph.getByRole("link");
  const isInFrame = async (locator: Locator) => {
    const [frame] = await boxesOf(graph);
    return (await boxesOf(locator)).every((box) => holds(frame, box));
  };
  await expect.poll(() => nodes.count()).toBe(100);
  await button(page, "Fit the whole graph").click();
  await expect.poll(() => isInFrame(nodes)).toBe(true);

  await page.getByRole("searchbox", { name: "Find a component" }).fill("stage-7-");
  await page.keyboard.press("Enter");
  await expectText(card(page, "Graph").locator("output")).toBe(`2 of ${ROWS}`);
  const found = nodes.filter({ hasText: "stage-7-1" });
  expect(await isInFrame(found)).toBe(true);
  const [before] = await boxesOf(found);
  expect(before.width).toBeGreaterThan(160);

  // From this close the rates show too.
  const boxes = [...(await boxesOf(nodes)), ...(await boxesOf(graph.locator(".link rect")))];
  expect(boxes.filter(({ width }) => width > 0)).toHaveLength(100 + 103);
  expect(boxes.filter((box, at) => boxes.slice(0, at).some((other) => overlap(box, other)))).toEqual([]);

  await graph.press("ArrowRight");
  await expect.poll(async () => (await boxesOf(found))[0].left).toBeLessThan(before.left);
  await graph.press("+");
  await expect.poll(async () => (await boxesOf(found))[0].width).toBeGreaterThan(before.width);

  // A drag that starts on a component pans, and does not open it.
  await found.hover();
  const [grabbed] = await boxesOf(found);
  await page.mouse.down();
  await page.mouse.move(grabbed.left + grabbed.width / 2 + 100, grabbed.top + grabbed.height / 2, { steps: 4 });
  await page.mouse.up();
  await expect.poll(async () => (await boxesOf(found))[0]?.left).toBeCloseTo(grabbed.left + 100, -1);

  await graph.press("Tab");
  expect(await hasFocus(found)).toBe(true);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "stage-7-1" }).waitFor();
});
