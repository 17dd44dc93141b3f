import { readdirSync, readFileSync } from "node:fs";

const DOCS = new URL("../../docs/", import.meta.url);

/** The manual's pages, by name. */
export const PAGES = readdirSync(DOCS).flatMap((file) => (file.endsWith(".md") ? [file.slice(0, -".md".length)] : []));

/** A page's code blocks in one language, in order. */
export function blocks(page: string, language: string): string[] {
  const text = readFileSync(new URL(`${page}.md`, DOCS), "utf8");
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, "gms"))].map(([, code]) => code as string);
}
