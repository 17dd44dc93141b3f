// The main program of `_shamal/serve.mjs` in a jar: one of its components, as a child of Apache Storm.
import { resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import type { HostedCode } from "../engine/hosting.ts";
import * as shamal from "../index.ts";
import { lineCode } from "../multilang/lines/line-code.ts";
import { Nursery } from "../multilang/nursery.ts";
import type { Choose } from "../multilang/serve/serve.ts";
import { givenAtSubmission, openPackage } from "../storm/package/open-package.ts";
import type { ComponentSpec, ConfigSpec } from "../topology/spec.ts";
import { systemClock } from "../worker/system-clock.ts";
import { Output } from "./output.ts";
import { serveOnStdio } from "./serve-stdio.ts";

const choose: Choose = async ({ conf }) => {
  const resources = resolve(fileURLToPath(import.meta.url), "../..");
  const { spec, natives } = await openPackage(resources, givenAtSubmission(conf as ConfigSpec), shamal);
  const component = spec.components.find(({ id }) => id === process.argv[2]) as ComponentSpec;
  const launch = { command: component.shell?.command ?? [], cwd: process.cwd(), env: process.env };
  const code: HostedCode =
    natives.get(component.id) ?? lineCode(component, { launch, nursery: new Nursery(), clock: systemClock });
  return { ...component, code };
};

void serveOnStdio(async () => choose, new Output("text")).then((status) => {
  process.stdout.write("", () => process.exit(status));
});
