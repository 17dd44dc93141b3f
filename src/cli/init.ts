import { cpSync, lstatSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { quoteWord } from "../multilang/diagnosis.ts";
import type { LANGUAGES } from "./commands.ts";
import { EXIT } from "./exit-status.ts";
import type { Output } from "./output.ts";
import { printResult } from "./print-result.ts";

const PACKAGE = resolve(fileURLToPath(new URL("../..", import.meta.url)));
const LINK = "node_modules/shamal";
const BIN = "node_modules/.bin/shamal";

const IS_DENO = "Deno" in globalThis;
const RUNNER = IS_DENO ? "deno task" : "npm";

type Language = (typeof LANGUAGES)[number];

const TESTS: Record<Language, string> = {
  python: "python3 -m unittest",
  ruby: "ruby test_split.rb",
  shell: "bash test_split.sh",
  // Deno would check types first, and fail for want of @types/node.
  typescript: IS_DENO ? "deno test -A --no-check" : "node --test",
};

/** `shamal init`. Returns the exit status. */
export function initCommand(folder: string, { lang }: { readonly lang: Language }, output: Output): number {
  const template = join(PACKAGE, "templates", lang);
  const generated = { "package.json": manifest(folder, lang), ".gitignore": "node_modules/\n__pycache__/\n" };
  const names = [...readdirSync(template), ...Object.keys(generated)];
  try {
    mkdirSync(folder, { recursive: true });
    const taken = [...names, LINK, BIN].filter((name) => lstatSync(join(folder, name), { throwIfNoEntry: false }));
    if (taken.length > 0) {
      output.error(`${folder} already has ${taken.join(", ")}. Nothing was written: name a new folder.`);
      return EXIT.unclean;
    }
    cpSync(template, folder, { recursive: true });
    for (const [name, text] of Object.entries(generated)) writeFileSync(join(folder, name), text);
    // What `npm install` makes of the manifest, so that the project runs without it.
    mkdirSync(join(folder, "node_modules/.bin"), { recursive: true });
    symlinkSync(PACKAGE, join(folder, LINK));
    symlinkSync("../shamal/dist/cli/main.js", join(folder, BIN));
  } catch (error) {
    output.error(`${folder} must be a folder that can be written (${(error as NodeJS.ErrnoException).code}).`);
    return EXIT.unclean;
  }
  const lines = [
    `Made ${names.sort().join(", ")}. Next:`,
    `  cd ${quoteWord(folder)}`,
    `  ${RUNNER} start`,
    `  ${RUNNER} test`,
  ];
  return printResult(...lines);
}

function manifest(folder: string, lang: Language): string {
  const name =
    basename(resolve(folder))
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join("-") ?? "topology";
  const scripts = { start: `shamal run topology.${lang === "typescript" ? "ts" : "yaml"}`, test: TESTS[lang] };
  const type = lang === "typescript" ? "module" : undefined;
  return `${JSON.stringify({ name, private: true, type, scripts, dependencies: { shamal: `file:${PACKAGE}` } }, null, 2)}\n`;
}
