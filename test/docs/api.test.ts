import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { API, SignatureKind, SymbolFlags } from "typescript/async";
import { beforeAll, expect, test } from "vitest";
import { ENTRY_POINTS } from "../support/entry-points.ts";
import { code, table } from "./markdown.ts";

const root = fileURLToPath(new URL("../..", import.meta.url));

const GUIDES = {
  shamal: "[TypeScript](typescript.md), [Keyed state](keyed-state.md) and [Stores](state.md)",
  "shamal/connectors": "[Connectors](connectors.md), whose pages list each one's options",
  "shamal/drpc": "[DRPC](drpc.md)",
  "shamal/trident": "[Trident](trident.md), and [its states and spouts](trident-state.md)",
  "shamal/windowing": "[Windows](windows.md)",
  "shamal/testing": "[Testing](testing.md) and [Writing a connector](writing-a-connector.md)",
};

async function describeExport(checker, exported) {
  const symbol = await checker.getAliasedSymbol(exported);
  const isValue = Boolean(symbol.flags & SymbolFlags.Value);
  const [summary] = (await checker.getDocumentationCommentOfSymbol(symbol)).split("\n\n");
  const entry = { name: exported.name, isValue, summary: summary.replaceAll("\n", " ") };
  if (!isValue) return { ...entry, forms: [exported.name], members: await membersOf(checker, symbol) };
  if (symbol.flags & SymbolFlags.Class) return { ...entry, forms: [`class ${exported.name}`] };
  const signatures = await checker.getSignaturesOfType(await checker.getTypeOfSymbol(symbol), SignatureKind.Call);
  const calls = await Promise.all(signatures.map(async (each) => `${exported.name}(${await parametersOf(each)})`));
  return { ...entry, forms: calls.length > 0 ? calls : [exported.name] };
}

async function parametersOf(signature) {
  const { parameters } = await signature.declaration.resolve();
  // The source calls options `given` until it has checked them; a destructured parameter has no name.
  const nameOf = ({ name, questionToken, initializer }) =>
    `${(name.text ?? "options").replace(/^given$/, "options")}${questionToken || initializer ? "?" : ""}`;
  return parameters.map(nameOf).join(", ");
}

/** Not those keyed by a symbol, which only carry a type, nor those that the build strips. */
async function membersOf(checker, symbol) {
  if (!(symbol.flags & SymbolFlags.Interface)) return [];
  const members = await checker.getPropertiesOfType(await checker.getDeclaredTypeOfSymbol(symbol));
  const tags = await Promise.all(members.map((member) => checker.getJsDocTagsOfSymbol(member)));
  return members
    .filter(({ name }, index) => !name.startsWith("__@") && !tags[index].some((tag) => tag.name === "internal"))
    .map(
      ({ name, flags }) => `${name}${flags & SymbolFlags.Optional ? "?" : ""}${flags & SymbolFlags.Method ? "()" : ""}`,
    );
}

let entries = [];

beforeAll(async () => {
  const api = new API({ cwd: root });
  const files = ENTRY_POINTS.map(({ source }) => join(root, source));
  const snapshot = await api.createSnapshot({ openFiles: files });
  const { checker } = await snapshot.getDefaultProjectForFile(files[0]);
  entries = await Promise.all(
    ENTRY_POINTS.map(async ({ name }, index) => {
      const symbols = await checker.getExportsOfModule(await checker.getSymbolOfSourceFile(files[index]));
      const exports = await Promise.all(symbols.map((symbol) => describeExport(checker, symbol)));
      return { name, exports: exports.sort((a, b) => a.name.localeCompare(b.name, "en")) };
    }),
  );
  return () => api.close();
}, 120_000);

test("every export has a doc comment", () => {
  const bare = entries.flatMap(({ exports }) => exports).filter(({ summary }) => !summary);
  expect(bare.map(({ name }) => name)).toEqual([]);
});

function section({ name, exports }) {
  const values = exports.filter(({ isValue }) => isValue).map(({ forms, summary }) => [code(forms), summary]);
  const types = exports
    .filter(({ isValue }) => !isValue)
    .map(({ forms, summary, members }) => [code(forms), summary, code(members)]);
  return [
    `## ${name}`,
    ...(name in GUIDES ? [`See ${GUIDES[name]}.`] : []),
    table(["value", "meaning"], values),
    table(["type", "meaning", "members"], types),
  ];
}

test("docs/api.md lists every export", async () => {
  const page = [
    "# API reference",
    "Everything that the package exports, by entry point. Its `.d.ts` files have the full types, and describe their members.\n`shamal/schema.json` is the JSON Schema of [a YAML topology](yaml.md).",
    ...entries.flatMap(section),
  ];
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot("../../docs/api.md");
});
