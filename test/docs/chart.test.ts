// Draws the first table of docs/benchmarks.md, so that the chart cannot differ from it.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const [WIDTH, ROW, TOP, EVEN, PER_DECADE] = [900, 24, 34, 620, 130];

const xOf = (ratio) => Math.round(EVEN + PER_DECADE * Math.log10(ratio));

function rowsOf(page) {
  const [table] = page.match(/^\| \| Shamal \| baseline.*?\n\n/ms);
  const cells = table
    .trim()
    .split("\n")
    .slice(2)
    .map((line) => line.split("|").map((cell) => cell.trim()));
  return cells
    .filter(([, , , , , target]) => !target.startsWith("at most"))
    .map(([, title, , , ratio, target]) => ({
      title: title.replace(/, [^,]*$/, ""),
      ratio: Number(ratio),
      target: Number(target.replace("at least ", "")),
    }));
}

function barOf({ title, ratio, target }, index) {
  const [y, x] = [TOP + index * ROW, xOf(ratio)];
  const fill = target === 0 ? "#8c959f" : ratio >= target ? "#1f6feb" : "#d4731c";
  return [
    `<text x="12" y="${y + 13}">${title}</text>`,
    `<rect x="${Math.min(x, EVEN)}" y="${y + 2}" width="${Math.abs(x - EVEN)}" height="14" fill="${fill}"/>`,
    target ? `<path d="M${xOf(target)} ${y - 1}v20" stroke="#1f2328" stroke-width="2"/>` : "",
    `<text x="${WIDTH - 12}" y="${y + 13}" text-anchor="end">${ratio.toFixed(2)}</text>`,
  ].join("");
}

test("the chart shows the benchmark's table", async () => {
  const rows = rowsOf(readFileSync(new URL("../../docs/benchmarks.md", import.meta.url), "utf8"));
  const height = TOP + rows.length * ROW + 8;
  const grid = [0.1, 1, 10].map(
    (ratio) =>
      `<path d="M${xOf(ratio)} ${TOP - 8}V${height - 8}" stroke="#d0d7de"/><text x="${xOf(ratio)}" y="18" text-anchor="middle">${ratio}×</text>`,
  );
  const svg = [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="13" fill="#1f2328">`,
    "<title>How many times better Shamal is than each baseline</title>",
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    ...grid,
    ...rows.map(barOf),
    "</svg>\n",
  ];
  await expect(svg.join("\n")).toMatchFileSnapshot("../../docs/images/ratios.svg");
});
