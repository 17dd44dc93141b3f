import { throwSite } from "./call-site.ts";
import { describe } from "./describe.ts";
import type { Problem } from "./problem.ts";

/** What a user's code threw, with their file and line in place of a stack trace. */
export function problemOfThrown(thrown: unknown): Problem {
  if (!(thrown instanceof Error)) return { message: `${describe(thrown)} was thrown` };
  const kind = thrown.name === "Error" ? "" : `${thrown.name}: `;
  return { message: kind + thrown.message, location: throwSite(thrown) };
}
