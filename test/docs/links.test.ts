import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PAGES } from "./blocks.ts";
import { ROOT } from "./project.ts";

const proseOf = (file) => readFileSync(file, "utf8").replace(/^```.*?^```$/gms, "");

/** As GitHub makes them from headings. */
const anchorsOf = (file) =>
  [...proseOf(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link in the manual leads to a file and a heading that exist", () => {
  const pages = ["README.md", "examples/README.md", ...PAGES.map((page) => `docs/${page}.md`)];
  const links = pages.flatMap((page) =>
    [...proseOf(join(ROOT, page)).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].map(([, path, anchor]) => ({
      page,
      target: join(ROOT, path ? join(dirname(page), path) : page),
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(pages.length);
  const isBroken = ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  expect(links.filter(isBroken)).toEqual([]);
});
