import { throwSite } from "./call-site.ts";
import { describe } from "./describe.ts";
import type { Problem } from "./problem.ts";

/** The call of an imported name, as loading TypeScript rewrites it: `(0 , _shamal.topolgy)`. */
const COMPILED_IMPORT = /\(0 , _\w+\.(\w+)\)/;

/** What a user's code threw, with their file and line in place of a stack trace. */
export function problemOfThrown(thrown: unknown): Problem {
  if (!(thrown instanceof Error)) return { message: `${describe(thrown)} was thrown` };
  const kind = thrown.name === "Error" ? "" : `${thrown.name}: `;
  return { message: kind + thrown.message.replace(COMPILED_IMPORT, "$1"), location: throwSite(thrown) };
}
