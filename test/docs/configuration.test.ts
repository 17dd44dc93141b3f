import { expect, test } from "vitest";
import { SETTINGS } from "../../src/topology/settings.ts";

function table(scope) {
  const rows = Object.entries(SETTINGS)
    .filter(([, setting]) => setting.scope === scope)
    .map(([key, { fallback, description }]) => `| \`${key}\` | ${fallback ?? "unset"} | ${description} |`);
  return ["| key | default | meaning |", "| --- | --- | --- |", ...rows].join("\n");
}

test("docs/configuration.md is the table of settings", async () => {
  await expect(`# Configuration

Config is a flat map of dotted keys. A component's own config overrides \`-c\`, which overrides the topology's. Keys that
are not listed here, Storm's or your own, are passed to the components and do nothing else.

## For the whole topology

${table("topology")}

## For the topology or one component

${table("component")}
`).toMatchFileSnapshot("../../docs/configuration.md");
});
