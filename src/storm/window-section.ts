// The key `window` of a bolt. What else the bolt names, if anything, is the window function.
import { describe, nameOf } from "../topology/describe.ts";
import { windowOptions } from "../windowing/options.ts";
import { frontOf, HAS_WINDOW, windowBuiltin } from "../windowing/windowed.ts";
import { readOptions } from "./yaml-options.ts";
import type { Section } from "./yaml-sections.ts";

export const schema = windowOptions;

export const read: Section["read"] = (draft, node, { reader }) => {
  const subject = (path: string) => `${describe(path ? `window.${path}` : "window")} of ${nameOf(draft)}`;
  const given = readOptions(schema, node, subject, reader)?.given;
  if (given === undefined) return;
  if (draft.front) reader.report(node, `${nameOf(draft)} ${HAS_WINDOW}`);
  else if (draft.shell || draft.code) draft.front = frontOf(given);
  else draft.adopt(windowBuiltin(given));
};
