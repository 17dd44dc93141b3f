import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CATALOG } from "../../src/storm/catalog.ts";
import { ABOUTS, tableOf } from "./options.ts";

/** `<!-- options: spout file -->` or `<!-- options: src/x/y.ts exportName -->`, and the table below it. */
const MARKED = /^<!-- options: (\S+) (\S+) -->\n(?:\n?(?:\|.*\n)+)?/gm;

const docs = new URL("../../docs/", import.meta.url);
const pages = readdirSync(docs)
  .filter((name) => name.endsWith(".md"))
  .map((name) => [name, readFileSync(new URL(name, docs), "utf8")])
  .filter(([, text]) => text.includes("<!-- options: "));

async function schemaOf(where, name) {
  if (where in CATALOG) return (await CATALOG[where][name]()).about.options;
  const exported = (await import(/* @vite-ignore */ new URL(`../${where}`, docs).pathname))[name];
  return exported.about?.options ?? exported;
}

test.each(pages)("docs/%s has the options as they are declared", async (name, text) => {
  let page = text;
  for (const [found, where, what] of text.matchAll(MARKED)) {
    const table = tableOf(await schemaOf(where, what));
    page = page.replace(found, () => `<!-- options: ${where} ${what} -->\n\n${table}\n`);
  }
  await expect(page).toMatchFileSnapshot(`../../docs/${name}`);
});

test("each built-in is in the catalog under its own name and role", () => {
  const listed = Object.entries(CATALOG).flatMap(([role, entries]) => Object.keys(entries).map((name) => [role, name]));
  expect(ABOUTS.map(({ role, name }) => [role, name])).toEqual(listed);
});
