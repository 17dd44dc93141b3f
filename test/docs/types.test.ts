import { join } from "node:path";
import { expect, test } from "vitest";
import { start } from "../cli/shamal.ts";
import { ENTRY_POINTS } from "../support/entry-points.ts";
import { blocks, PAGES } from "./blocks.ts";
import { project, ROOT } from "./project.ts";

test("the manual's TypeScript passes a strict compiler", async () => {
  const files = Object.fromEntries(
    PAGES.flatMap((page) => blocks(page, "ts").map((code, index) => [`${page}-${index}.mts`, code])),
  );
  expect(files).toHaveProperty(["typescript-0.mts"]);
  const options = "--noEmit --strict --module nodenext --skipLibCheck --types node --typeRoots".split(" ");
  const tsc = [join(ROOT, "node_modules/.bin/tsc"), ...options, join(ROOT, "node_modules/@types")];
  expect(await start([...tsc, ...Object.keys(files)], project(files)).ended).toMatchObject({ status: 0, stdout: "" });
});

test("the published types are whole without their internal members", async () => {
  const files = ENTRY_POINTS.map(({ source }) => source.replace(/^src/, "dist").replace(/\.ts$/, ".d.ts"));
  const options = "--ignoreConfig --noEmit --strict --module nodenext --types node".split(" ");
  const { ended } = start([join(ROOT, "node_modules/.bin/tsc"), ...options, ...files], ROOT);
  expect(await ended).toMatchObject({ status: 0, stdout: "" });
});
