import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const inRepository = (path) => new URL(`../../${path}`, import.meta.url);

test("the files that the architecture page names exist", () => {
  const page = readFileSync(inRepository("docs/architecture.md"), "utf8");
  const paths = [...page.matchAll(/`([\w-]+\/[\w./-]+)`/g)].map(([, path]) => path);
  expect(paths).not.toEqual([]);
  expect(paths.filter((path) => !existsSync(inRepository(path)))).toEqual([]);
});
